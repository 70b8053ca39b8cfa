// libFuzzer's entry points for the subject that FERRY_FUZZ_SUBJECT names.
#include "fuzz/fuzzing.hpp"

namespace {

const ferry::fuzz::subject& own_subject() {
  static const ferry::fuzz::subject only = ferry::fuzz::FERRY_FUZZ_SUBJECT();
  return only;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  own_subject().check({data, size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

/// Brings in the subject's seeds and words, so that no files are needed for them.
extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room, unsigned random) {
  if (random % 2 == 0) return LLVMFuzzerMutate(data, size, room);
  const std::vector<std::string>& seeds = own_subject().seeds;
  std::string input = random % 128 == 1 ? seeds[random / 128 % seeds.size()] : std::string{data, size};
  mutate(input, own_subject(), random);
  return input.copy(data, room);
}
