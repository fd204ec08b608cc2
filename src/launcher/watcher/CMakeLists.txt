cuship_preloaded_library(cuship_watcher watcher.cpp -l:libdl.so.2)
