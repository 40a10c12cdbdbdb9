// A copy for loops over many short values.
#ifndef ZIPPER_FILES_SHORT_COPY_H_
#define ZIPPER_FILES_SHORT_COPY_H_

#include <cstddef>
#include <cstring>

namespace zipper::files {

// As memcpy, with no call for the commonest lengths. Returns the end of the copy.
inline char* ShortCopy(const void* bytes, size_t size, char* to) {
  const auto* from = static_cast<const char*>(bytes);
  if (size >= 8 && size <= 16) {
    std::memcpy(to, from, 8);
    std::memcpy(to + size - 8, from + size - 8, 8);
  } else if (size == 1) {
    *to = *from;
  } else if (size > 0) {
    std::memcpy(to, from, size);
  }
  return to + size;
}

}  // namespace zipper::files

#endif  // ZIPPER_FILES_SHORT_COPY_H_
