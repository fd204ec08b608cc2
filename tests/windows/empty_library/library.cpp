// Stands in for one of the toolkit's DLLs.
extern "C" __declspec(dllexport) int answer() { return 42; }
