// usage: zipper_fuzz --TARGET [libFuzzer's options] CORPUS | INPUT...
// A corpus is a directory, to which the target's seeds are added first.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "fuzz/target.h"

namespace {

const zipper::fuzz::Target* chosen = nullptr;

}  // namespace

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's signature
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::span arguments(*argv, *argc);
  for (const zipper::fuzz::Target& target : zipper::fuzz::AllTargets()) {
    if (std::ranges::contains(arguments, fmt::format("--{}", target.name))) chosen = &target;
  }
  zipper::fuzz::Require(chosen != nullptr, "name a target, as in --store");
  if (!std::filesystem::is_directory(arguments.back())) return 0;
  int number = 0;
  for (const std::string& seed : chosen->seeds()) {
    zipper::fuzz::Require(chosen->run(seed), fmt::format("a seed was refused: {:?}", seed));
    std::ofstream(fmt::format("{}/seed-{}", arguments.back(), number++), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  if (chosen->mutate == nullptr || seed % 4 == 0) return LLVMFuzzerMutate(data, size, most);
  std::string input(data, data + size);
  std::mt19937 random(seed);
  chosen->mutate(input, random);
  return input.copy(reinterpret_cast<char*>(data), most);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
