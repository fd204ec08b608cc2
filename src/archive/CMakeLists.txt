cuship_library(archive USES base LINKS deps::archive deps::deflate deps::lzma deps::zlib deps::zstd)
