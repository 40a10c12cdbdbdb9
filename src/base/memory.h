// Large buffers. Faulting in fresh memory costs far more than filling it, so they are cut from
// regions of huge pages, and a bounded amount of freed memory is kept for the next call.
#ifndef ZIPPER_BASE_MEMORY_H_
#define ZIPPER_BASE_MEMORY_H_

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

namespace zipper::internal {

// A memory limit. While it lasts, it counts what this thread and its helpers allocate.
class Budget {
 public:
  // Pages and scratch space that even the smallest call needs. A lower limit counts as this.
  static constexpr int64_t kLeastBytes = int64_t{16} << 20;

  // A limit of 0 is none.
  explicit Budget(int64_t limit_bytes);
  // A part of another budget, for this thread's work alone.
  Budget(Budget& whole, int64_t limit_bytes) : Budget(limit_bytes) { whole_ = &whole; }
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget() { current = outer_; }

  int64_t limit_bytes() const { return limit_bytes_; }
  void Spend(int64_t bytes);
  void Refund(int64_t bytes) noexcept {
    spent_bytes_ -= bytes;
    if (whole_ != nullptr) whole_->Refund(bytes);
  }
  // Whether Spend() has failed since the last time that this was asked.
  bool HasRunOut() { return has_run_out_.exchange(false); }

  static inline thread_local Budget* current = nullptr;

 private:
  Budget* outer_;
  Budget* whole_ = nullptr;
  int64_t limit_bytes_;
  std::atomic<int64_t> spent_bytes_ = 0;
  std::atomic<bool> has_run_out_ = false;
};

// Uninitialized memory, aligned to a cache line. Throws std::bad_alloc, or an error past a Budget.
void* Allocate(size_t bytes);
void Free(void* memory, size_t bytes) noexcept;

// Arrow's buffers, and the cells of a row, may be unaligned.
template <typename T>
T Load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <typename T>
void Store(void* to, const T& value) {
  std::memcpy(to, &value, sizeof(T));
}

inline void Prefetch(const void* address) { __builtin_prefetch(address); }

// Asks for the bytes that follow those being read. Hardware does too, but stops at each small page,
// and loses track where a block reads from many buffers in turn.
inline void PrefetchNext(const void* bytes, int64_t count) {
  for (int64_t at = count; at < 2 * count; at += 64)
    Prefetch(std::bit_cast<const void*>(std::bit_cast<uintptr_t>(bytes) + at));
}

// A vector of plain values that leaves new elements uninitialized.
template <typename T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(int64_t size) { Resize(size); }
  Buffer(int64_t size, const T& value) : Buffer(size) { std::fill_n(data_, size, value); }
  Buffer(Buffer&& other) noexcept { Swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).Swap(*this);
    return *this;
  }
  ~Buffer() { Free(data_, capacity_ * sizeof(T)); }

  T* data() { return data_; }
  const T* data() const { return data_; }
  int64_t size() const { return size_; }
  int64_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  T& operator[](int64_t i) { return data_[i]; }
  const T& operator[](int64_t i) const { return data_[i]; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& back() { return data_[size_ - 1]; }

  void Reserve(int64_t capacity) {
    if (capacity > capacity_) Reallocate(std::max(capacity, capacity_ * 2));
  }
  void Resize(int64_t size) {
    Reserve(size);
    size_ = size;
  }
  void Push(const T& value) {
    if (size_ == capacity_) [[unlikely]]
      Reallocate(std::max<int64_t>(4, capacity_ * 2));
    data_[size_++] = value;
  }
  // Adds `count` elements, and returns the first.
  T* Extend(int64_t count) {
    Resize(size_ + count);
    return end() - count;
  }
  void Append(std::span<const T> values) {
    std::copy(values.begin(), values.end(), Extend(static_cast<int64_t>(values.size())));
  }

 private:
  void Swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }
  void Reallocate(int64_t capacity) {
    T* data = capacity == 0 ? nullptr : static_cast<T*>(Allocate(capacity * sizeof(T)));
    if (size_ > 0 && data != nullptr) std::copy_n(data_, size_, data);
    Free(data_, capacity_ * sizeof(T));
    data_ = data;
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  int64_t size_ = 0;
  int64_t capacity_ = 0;
};

}  // namespace zipper::internal

#endif  // ZIPPER_BASE_MEMORY_H_
