// What a container's header says about its video. No frame is decoded to find out.
#pragma once

#include "input/container/demuxer.hpp"
#include "input/container/layout.hpp"

#include <mjpegcl/stream_parser.hpp>

namespace mjpegcl::input {

TrackHeader header_of(const AVStream& video);

/// Gives a packet what the container says of how to show it.
void tag_packet(const AVStream& video, Packet& packet);

/// To be called before any packet is read, since reading adds to libavformat's index.
std::vector<IndexEntry> copy_index(const Demuxer& demuxer, AVStream& video);

/// Whether `index` ends where the file does. It may not, if either the index or the file is
/// unfinished.
bool is_whole(std::span<const IndexEntry> index, const Demuxer& demuxer);

ContainerLayout layout_of(const Demuxer& demuxer, const AVStream& video,
                          std::vector<IndexEntry> index);

/// `first_timestamp` is that of the track's first packet.
void describe_track(const Demuxer& demuxer, const AVStream& video, std::int64_t first_timestamp,
                    StreamInfo& info);

} // namespace mjpegcl::input
