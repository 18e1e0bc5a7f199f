# cmake -DKERNELS=folder -DOUTPUT=file.cpp -P EmbedKernels.cmake
# Writes the definition of kernel_file() in lib/kernel_routes/kernel_sources.hpp.
file(GLOB names RELATIVE ${KERNELS} ${KERNELS}/*.cl ${KERNELS}/*.h)
set(entries "")
foreach(name IN LISTS names)
  file(READ ${KERNELS}/${name} text)
  string(APPEND entries "{\"${name}\", R\"kernel(#line 1 \"${name}\"\n${text})kernel\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"kernel_routes/kernel_sources.hpp\"
#include <map>
std::string_view mjpegcl::kernel_routes::kernel_file(std::string_view name) {
// Never destroyed, since a global decoder may outlive static objects.
static const auto& files = *new std::map<std::string_view, std::string_view>{\n${entries}};
return files.at(name);
}
")
