#include "bayeschaos/storage.hpp"

#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>

#include "support.hpp"
#include "support/bytes.hpp"

namespace bayeschaos::testing {
namespace {

class Storage : public ::testing::TestWithParam<const char*> {
 protected:
  std::ifstream file{std::string(SAVED_MODELS "/") + GetParam() + ".bcm", std::ios::binary};
  const std::string bytes{std::istreambuf_iterator<char>(file), {}};
};
INSTANTIATE_TEST_SUITE_P(Saved, Storage,
                         ::testing::Values("v1-plain", "v1-field", "v2-laws", "v2-plain",
                                           "v2-sparse", "v2-field", "v2-levels", "v2-joint",
                                           "v2-ridge", "v2-forms", "v3-levels", "v3-joint",
                                           "v3-forms", "v3-curves"));

TEST_P(Storage, WritesBackWhatItRead) {
  const std::string newest = to_bytes(posterior_from_bytes(bytes));
  EXPECT_TRUE(newest == bytes || bytes[8] < newest[8]);
  EXPECT_TRUE(to_bytes(posterior_from_bytes(newest)) == newest);
}

// With the checksum mended, so that the damage reaches the reader. Whatever loads must also work.
TEST_P(Storage, SurvivesFuzzing) {
  const char* setting = std::getenv("BAYESCHAOS_FUZZ_ROUNDS");
  const long rounds = setting != nullptr ? std::strtol(setting, nullptr, 10) : 150;
  const std::array<std::uint64_t, 10> words{0,
                                            1,
                                            2,
                                            101,
                                            1ULL << 40U,
                                            ~0ULL,
                                            1ULL << 63U,
                                            0x7FF0ULL << 48U,
                                            0x7FE0ULL << 48U,
                                            0xBFF0ULL << 48U};
  // Sizes, kinds and indices are rare among the coefficients, so they are aimed at.
  std::vector<std::size_t> small;
  const std::size_t end = bytes.size() - checksum_size;
  for (std::size_t place = header_size; place + 8 <= end; ++place) {
    if (bytes[place] != 0 && bytes.compare(place + 1, 7, std::string(7, '\0')) == 0)
      small.push_back(place);
  }
  Random random(0, Stream::design);
  int refused = 0;
  for (long round = 0; round < rounds; ++round) {
    std::string damaged = bytes;
    // Squaring favours the start, where the structure is densest.
    const double share = std::pow(random.uniform(), 1 + round % 3);
    const std::size_t anywhere =
        header_size + static_cast<std::size_t>(share * static_cast<double>(end - header_size - 8));
    const std::size_t place =
        round % 2 == 0 ? anywhere
                       : small[static_cast<std::size_t>(share * static_cast<double>(small.size()))];
    std::memcpy(&damaged[place], &words[random.below(words.size())], 8);
    if (round % 5 == 0) damaged[anywhere] = static_cast<char>(random.below(256));
    const std::uint32_t sum = crc32({damaged.data(), end});
    std::memcpy(&damaged[end], &sum, sizeof sum);
    try {
      const Posterior posterior = posterior_from_bytes(damaged, {}, {1});
      posterior.predict(posterior.inputs().sample(2));
      posterior.leave_one_out();
      posterior.draw(1);
    } catch (const std::invalid_argument&) {
      ++refused;
    } catch (const NumericalError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, rounds / 10);
}

TEST(Checksum, IsThatOfZlib) { EXPECT_EQ(crc32("123456789"), 0xCBF43926U); }

}  // namespace
}  // namespace bayeschaos::testing
