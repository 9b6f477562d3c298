# Builds examples against an installed libcorregen: cmake -S examples -B DIR && cmake --build DIR
cmake_minimum_required(VERSION 3.16)
project(corregen_examples C CXX)

find_package(corregen 1.0 REQUIRED)

add_executable(transport transport.c)
target_link_libraries(transport PRIVATE corregen::corregen)

add_executable(cpp_host cpp_host.cpp)
target_compile_features(cpp_host PRIVATE cxx_std_17)
target_link_libraries(cpp_host PRIVATE corregen::static)
