// Hands a std::vector to dlfft as a managed tensor, blurs it in place with a
// prepared filter, takes it back as an export, and checks the values.
//
//   c++ -std=c++17 blur.cpp $(pkg-config --cflags --libs dlfft)
#include <dlfft_dlpack.h>

#include <cmath>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

namespace {

constexpr int rows = 30, columns = 50;
constexpr int64_t shape[] = {rows, columns};

void check(dlfft_status status) {
  if (status != DLFFT_OK) throw std::runtime_error(dlfft_last_error());
}

// Owned releases a dlfft handle at the end of its scope.
template <typename Handle, dlfft_status (*release)(Handle)>
struct Owned {
  Handle handle{};

  Owned() = default;
  Owned(const Owned &) = delete;
  Owned &operator=(const Owned &) = delete;
  ~Owned() {
    if (handle.id) release(handle);
  }
};

struct CallDeleter {
  void operator()(DLManagedTensorVersioned *tensor) const { tensor->deleter(tensor); }
};
using Managed = std::unique_ptr<DLManagedTensorVersioned, CallDeleter>;

Managed manage(std::vector<double> pixels) {
  struct Image {
    std::vector<double> pixels;
    int64_t shape[2] = {rows, columns}, strides[2] = {columns, 1};
    DLManagedTensorVersioned managed{};
  };
  auto *image = new Image{std::move(pixels)};
  image->managed = {
      {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
      image,
      [](DLManagedTensorVersioned *self) { delete static_cast<Image *>(self->manager_ctx); },
      0,
      {image->pixels.data(), {kDLCPU, 0}, 2, {kDLFloat, 64, 1}, image->shape, image->strides, 0},
  };
  return Managed(&image->managed);
}

// The index of a pixel in an image that wraps around at its edges.
int at(int y, int x) { return (y + rows) % rows * columns + (x + columns) % columns; }

// An image with a 3×3 box of ninths around one pixel.
std::vector<double> box(int y, int x) {
  std::vector<double> pixels(rows * columns);
  for (int dy : {-1, 0, 1})
    for (int dx : {-1, 0, 1}) pixels[at(y + dy, x + dx)] = 1.0 / 9;
  return pixels;
}

Managed blur(Managed image) {
  Owned<dlfft_filter, dlfft_filter_release> filter;
  check(dlfft_filter_create(&filter.handle, DLFFT_FLOAT64, box(0, 0).data(), shape, 2, nullptr));

  Owned<dlfft_tensor, dlfft_tensor_release> tensor;
  check(dlfft_tensor_import(&tensor.handle, image.release()));  // consumes it even on failure
  check(dlfft_filter_apply_tensor(filter.handle, dlfft_handle(tensor.handle), dlfft_handle(tensor.handle)));

  DLManagedTensorVersioned *exported;
  check(dlfft_tensor_export(&exported, tensor.handle));  // outlives the handle
  return Managed(exported);
}

}  // namespace

int main() try {
  std::vector<double> pixels(rows * columns);
  pixels[at(7, 20)] = 1;
  const double *buffer = pixels.data();

  Managed blurred = blur(manage(std::move(pixels)));

  if (blurred->dl_tensor.data != buffer) throw std::runtime_error("the image was copied");
  const std::vector<double> want = box(7, 20);
  for (int i = 0; i < rows * columns; i++) {
    if (!(std::abs(buffer[i] - want[i]) < 1e-14)) throw std::runtime_error("a pixel is wrong");
  }
  std::cout << "the point became a 3×3 box, in the same buffer\n";
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
