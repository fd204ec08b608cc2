cuship_library(binary USES base cuda LINKS deps::lz4 deps::zstd)
