// A 32-bit program cannot load cuship's libraries, and its loader would say so. It gets this empty one
// instead.
