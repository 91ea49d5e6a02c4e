# cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(argot-opencl CXX)

find_package(Argot REQUIRED)

add_library(argot-opencl MODULE arithmetic.cc device.cc function_writer.cc plugin.cc spelling.cc writer.cc)
target_compile_features(argot-opencl PRIVATE cxx_std_20)
target_link_libraries(argot-opencl PRIVATE Argot::backend ${CMAKE_DL_LIBS})
set_target_properties(argot-opencl PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
