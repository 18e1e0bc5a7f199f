#pragma once

#include <string>
#include <vector>

namespace mjpegcl::input {

/// Sorts file names into the order in which their pictures were taken:
///
///   9.jpg, 010.jpg, 11.jpg      numbers by value, whatever zeros lead them
///   7.25.jpg, 7.5.jpg           decimal fractions by value too
///   a.jpg, a (1).jpg            a name ahead of those that add to it
void sort_names(std::vector<std::string>& names);

} // namespace mjpegcl::input
