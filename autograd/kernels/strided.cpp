#include "autograd/kernels/strided.hpp"

#include "autograd/kernels/loops.hpp"
#include "base/aligned.hpp"

namespace tapewalk::kernels {
namespace {

constexpr int buffer_size = 4096;

// Calls visit(matrix, rows, columns, flat) for matrices that make up `count` elements of x, from
// `first` on. `flat` is the same matrix in an array that has those elements side by side.
template <class Visit>
void for_each_matrix(const Strided& x, int first, int count, Real* flat, const Visit& visit) {
  for (const int end = first + count; first < end;) {
    // The next box is whole along the axes below `top`. Its longest axis gives the rows, except
    // that a repeated number needs rows that lie together.
    int top = 0, size = 1, rows = 1, row_step = 0, flat_step = 0, columns = 0;
    for (bool is_whole = true; is_whole && top < x.rank && size <= end - first; ++top) {
      const auto [whole, step] = x.axes[top];
      const int length = std::min(whole - first / size % whole, (end - first) / size);
      if (top == 0) flat_step = columns = length;
      if (top == 1 || (top > 1 && length > rows && x.axes[0].step == 1)) {
        rows = length, row_step = step, flat_step = size;
      }
      size *= length;
      is_whole = length == whole;
    }
    for (int outer = 0; outer < size; outer += rows * flat_step) {
      for (int at = outer; at < outer + flat_step; at += columns) {
        visit(Rows<Real>{x.address_of(first + at), row_step}, rows, columns,
              Rows<Real>{flat + at, flat_step});
      }
    }
    first += size;
    flat += size;
  }
}

void read(const Strided& x, int first, int count, Real* flat) {
  for_each_matrix(x, first, count, flat, [&](Rows<Real> from, int rows, int columns, auto to) {
    if (x.axes[0].step == 1) return copy_rows(from, rows, columns, to);
    const std::size_t together = from.step == 1 ? rows : 1;
    for (int i = 0; i < rows; i += together) {
      repeat({from[i], together}, {int(together), columns, 1}, {to[i], together * columns});
    }
  });
}

void write(Real* flat, int first, int count, const Strided& x) {
  const bool adds = x.has_repeats();
  for_each_matrix(x, first, count, flat, [&](Rows<Real> to, int rows, int columns, auto from) {
    std::array<Real, buffer_size> sums;
    const In all(from.data, rows * columns);
    if (x.axes[0].step == 0) {
      sum(all, {rows, columns, 1}, sums);
      add_rows({sums.data(), 1}, rows, 1, to);
    } else if (rows > 1 && to.step == 0 && from.step == columns) {
      sum(all, {1, rows, columns}, sums);
      add_rows({sums.data(), 0}, 1, columns, to);
    } else {
      (adds ? add_rows : copy_rows)(from, rows, columns, to);
    }
  });
}

bool has_rows(const Strided& x) { return x.rank == 2 && x.axes[0].step == 1; }

// Takes every operand as rows of `columns` numbers.
void in_blocks(std::span<const Strided> operands, int inputs, int columns, const BlockLoop& loop) {
  const int count = std::ssize(operands), rows = operands[0].size / columns;
  std::array<bool, most_operands> is_buffered;
  int buffers = 0;
  bool has_sums = false;
  for (int k = 0; k < count; ++k) {
    const Strided& x = operands[k];
    const bool is_sum = k >= inputs && x.data != nullptr && x.has_repeats();
    const bool fits = x.is_contiguous() || (has_rows(x) && x.axes[0].length == columns);
    is_buffered[k] = !fits || is_sum || x.data == nullptr;
    buffers += is_buffered[k];
    has_sums |= is_sum;
  }
  const int room = buffer_size / std::max(1, buffers) / 16 * 16;
  const int height = std::max(1, room / columns), across = (columns + room - 1) / room;
  const int blocks = (rows + height - 1) / height * across;

  split(blocks, has_sums ? blocks : 16, [&](int first_block, int block_count) {
    alignas(cache_line) std::array<Real, buffer_size> buffer;
    std::array<Rows<Real>, most_operands> at;
    for (int block = first_block; block < first_block + block_count; ++block) {
      const int top = block / across * height, left = block % across * room;
      const int tall = std::min(height, rows - top), wide = std::min(room, columns - left);
      const int first = top * columns + left;
      for (int k = 0, used = 0; k < count; ++k) {
        const Strided& x = operands[k];
        const std::ptrdiff_t step = x.rank == 1 ? columns : x.axes[1].step;
        at[k] = is_buffered[k] ? Rows<Real>{&buffer[room * used++], wide}
                               : Rows<Real>{x.data + top * step + left, step};
        if (!is_buffered[k] || k >= inputs) continue;
        if (x.rank > 1) read(x, first, tall * wide, at[k].data);  // Otherwise it is one number.
        if (x.rank == 1 && block == first_block) read(x, 0, std::min(room, x.size), at[k].data);
      }
      loop(at.data(), tall, wide);
      for (int k = inputs; k < count; ++k) {
        if (is_buffered[k] && operands[k].data) write(at[k].data, first, tall * wide, operands[k]);
      }
    }
  });
}

void move_rows(decltype(copy_rows)* move, const Strided& from, const Strided& to) {
  if (from.size == 0) return;
  const int columns = (has_rows(from) && !has_rows(to) ? from : to).axes[0].length;
  in_blocks(std::array{from, to}, 1, columns,
            [=](const Rows<Real>* at, int rows, int wide) { move(at[0], rows, wide, at[1]); });
}

}  // namespace

Strided& Strided::repeat(int length, int step) {
  if (length == 1) return *this;
  Axis& last = axes[rank - 1];
  if (size == 1 && step == 0) last.step = 0;
  if (step == last.length * last.step) {
    last.length *= length;
  } else {
    axes[rank++] = {length, step};
  }
  size *= length;
  return *this;
}

bool Strided::has_repeats() const {
  return std::any_of(axes.begin(), axes.begin() + rank, [](Axis axis) { return axis.step == 0; });
}

Real* Strided::address_of(int element) const {
  Real* address = data;
  for (int axis = 0; element > 0; element /= axes[axis++].length) {
    address += element % axes[axis].length * axes[axis].step;
  }
  return address;
}

// A row that is short, and not whole vectors, would leave much of the loop to single numbers.
void for_each_block(std::span<const Strided> operands, int inputs, const BlockLoop& loop) {
  int columns = operands[0].size;
  for (const Strided& x : operands) {
    const int length = x.axes[0].length;
    if (has_rows(x) && (length % 16 == 0 || length >= 256)) columns = std::min(columns, length);
  }
  if (columns > 0) in_blocks(operands, inputs, columns, loop);
}

// A transpose is taken whole: a few of its rows would use a few numbers of each cache line.
void copy(const Strided& from, const Strided& to) {
  const auto [rows, row_step] = from.axes[1];
  if (from.size > 0 && from.axes[0].length == 1 && to.is_contiguous()) {
    for (int axis = 2, inner = rows; axis < from.rank; inner *= from.axes[axis++].length) {
      const auto [columns, step] = from.axes[axis];
      if (step != 1) continue;
      for (int outer = 0; outer < from.size; outer += inner * columns) {
        for (int at = outer; at < outer + inner; at += rows) {
          transpose({from.address_of(at), row_step}, rows, columns, {to.data + at, inner});
        }
      }
      return;
    }
  }
  move_rows(copy_rows, from, to);
}

void add(const Strided& from, const Strided& to) { move_rows(add_rows, from, to); }

}  // namespace tapewalk::kernels
