#include "jpeg/coefficient_reader.hpp"

#include "jpeg/zigzag.hpp"

#include <bit>
#include <cstring>

namespace mjpegcl::jpeg {
namespace {

using namespace layout;

/// A loop that ends with each block would be mispredicted once a block, which costs as much as a
/// dozen tokens. So tokens go in groups, and those past the block's end land on its DC, which is
/// written last. The compiler turns a group into one vector on any CPU.
constexpr std::size_t group_tokens = 8;
using Group = std::uint16_t __attribute__((vector_size(2 * group_tokens)));
using SignedGroup = std::int16_t __attribute__((vector_size(2 * group_tokens)));

/// Each lane gets the sum of itself and those before it.
Group running_sums(Group lanes) {
  using Halves = std::uint64_t __attribute__((vector_size(sizeof(Group))));
  auto halves = std::bit_cast<Halves>(lanes);
  halves += halves << 16;
  halves += halves << 32;
  const std::uint16_t first_half = std::bit_cast<Group>(halves)[3];
  return std::bit_cast<Group>(halves) + (Group{0, 0, 0, 0, 1, 1, 1, 1} * first_half);
}

void scatter_ac(const std::uint16_t* tokens, std::ptrdiff_t count, std::int16_t* block) {
  constexpr SignedGroup lane_numbers{0, 1, 2, 3, 4, 5, 6, 7};
  std::uint16_t zigzag = 0;
  for (; count > 0; tokens += group_tokens, count -= group_tokens) {
    Group group;
    std::memcpy(&group, tokens, sizeof group);
    const Group is_ours = lane_numbers < static_cast<std::int16_t>(count);
    const Group zigzags = (running_sums((group >> +TOKEN_RUN_SHIFT) + 1) + zigzag) & is_ours;
    const Group values = (group & ((1 << TOKEN_RUN_SHIFT) - 1)) - +TOKEN_BIAS;
    for (std::size_t lane = 0; lane < group_tokens; ++lane) {
      block[zigzag_order[zigzags[lane]]] = static_cast<std::int16_t>(values[lane]);
    }
    zigzag = zigzags[group_tokens - 1];
  }
}

} // namespace

bool CoefficientReader::next_chunk() {
  while (mark_ == end_) {
    const std::optional<ChunkBlocks> chunk = scan_->next();
    has_failed_ = !chunk;
    if (!chunk) return false;
    if (chunk->starts_interval) predictor_.start_interval();
    tokens_ = chunk->tokens;
    mark_ = chunk->marks.data();
    end_ = mark_ + chunk->count();
  }
  return true;
}

void CoefficientReader::read(Block* const* blocks, std::size_t count) {
  for (std::size_t place = 0; place < count && (mark_ != end_ || next_chunk()); ++place) {
    const std::uint16_t* first = tokens_ + mark_->token();
    const std::uint16_t* last = tokens_ + (++mark_)->token() - 1;
    const int dc = predictor_.next(*first);
    if (blocks == nullptr) continue;
    scatter_ac(first + 1, last - first - (*last == END_TOKEN ? 1 : 0), *blocks[place]);
    (*blocks[place])[0] = static_cast<std::int16_t>(dc);
  }
}

} // namespace mjpegcl::jpeg
