namespace demo {
__global__ void fill(int* out) { *out = 1; }
}  // namespace demo

void launch(int* out) { demo::fill<<<1, 1>>>(out); }
