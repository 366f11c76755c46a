# cmake -S . -B build -DCMAKE_PREFIX_PATH=$HOME/.local && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(dlfft_examples C)
find_package(dlfft 0.1 REQUIRED)

add_executable(tones tones.c)
target_link_libraries(tones dlfft::dlfft m)

if(TARGET dlfft::static)
  add_executable(tones_static tones.c)
  target_link_libraries(tones_static dlfft::static m)

  add_executable(pitch pitch.c)
  target_link_libraries(pitch dlfft::fftw3 m)
endif()
