// This file hides libstdc++'s Bessel functions and their like from the compiles that tests make. nvcc
// includes <cmath> in every file, and those templates are a third of the time that a small kernel takes.
