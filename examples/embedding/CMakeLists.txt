# cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && build/heat heat.slang
cmake_minimum_required(VERSION 3.16)
project(embedding C CXX)

find_package(Argot REQUIRED)

add_executable(saxpy saxpy.c)
target_link_libraries(saxpy PRIVATE Argot::argot)

add_executable(heat heat.cc)
target_compile_features(heat PRIVATE cxx_std_20)
target_link_libraries(heat PRIVATE Argot::argot)
