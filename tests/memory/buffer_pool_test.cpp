#include "memory/buffer_pool.hpp"

#include <gtest/gtest.h>

namespace mjpegcl::memory {
namespace {

constexpr std::size_t megabyte = 1 << 20;

std::vector<BufferPool::Lease> reserve(BufferPool& pool, std::initializer_list<std::size_t> sizes) {
  std::vector<BufferRequest> requests;
  for (const std::size_t size : sizes) requests.push_back({BufferKind::heap, size});
  std::vector<BufferPool::Lease> leases = pool.try_reserve(requests);
  for (const BufferPool::Lease& lease : leases) {
    if (!lease->allocation) pool.allocate(*lease);
  }
  return leases;
}

class Pool : public testing::Test {
protected:
  Pool() { pool->configure(nullptr, 8 * megabyte); }
  ~Pool() override { pool->close(); }
  std::shared_ptr<BufferPool> pool = std::make_shared<BufferPool>();
};

TEST_F(Pool, GivesAllOrNothing) {
  const auto held = reserve(*pool, {5 * megabyte});
  EXPECT_TRUE(reserve(*pool, {2 * megabyte, 2 * megabyte}).empty());
  EXPECT_EQ(pool->available(), 3 * megabyte);
  EXPECT_EQ(reserve(*pool, {2 * megabyte, megabyte}).size(), 2);
}

TEST_F(Pool, UsesABufferAgainForASimilarSize) {
  const std::uint8_t* first = reserve(*pool, {2 * megabyte}).at(0)->allocation->host;
  EXPECT_EQ(reserve(*pool, {megabyte + 1}).at(0)->allocation->host, first);
  EXPECT_EQ(pool->peak(), 2 * megabyte);
  EXPECT_LT(reserve(*pool, {1000}).at(0)->size, megabyte);
}

TEST_F(Pool, FreesIdleBuffersToKeepItsBudget) {
  for (std::size_t size = 1; size <= 8; ++size)
    EXPECT_EQ(reserve(*pool, {size * megabyte}).size(), 1);
  EXPECT_EQ(pool->peak(), 8 * megabyte);
}

TEST_F(Pool, TellsOnceThatMemoryHasComeBackAfterARefusal) {
  int calls = 0;
  pool->set_listener([&] { ++calls; });
  reserve(*pool, {megabyte});
  auto held = reserve(*pool, {4 * megabyte, 4 * megabyte});
  EXPECT_TRUE(reserve(*pool, {megabyte}).empty());
  EXPECT_EQ(calls, 0);
  held.clear();
  EXPECT_EQ(calls, 1);
}

} // namespace
} // namespace mjpegcl::memory
