cmake_minimum_required(VERSION 3.18)
project(earshot VERSION 0.1.0 LANGUAGES C)

option(EARSHOT_TESTS "Build the tests" OFF)
option(EARSHOT_WERROR "Treat warnings as errors" OFF)
option(EARSHOT_EMULATE_AVX512 "Build the 16-lane kernels from baseline instructions, for tests" OFF)
set(EARSHOT_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -fno-math-errno -fno-semantic-interposition)
if(EARSHOT_WERROR)
  add_compile_options(-Werror)
endif()
if(EARSHOT_SANITIZE)
  add_compile_options(-fsanitize=${EARSHOT_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${EARSHOT_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
  fftw3f jansson libprotobuf-c libuv libzmq portaudio-2.0 sndfile soxr
  yaml-0.1 zlib)
# Loaded when they are needed (common/late_library.h), so only their headers are used here.
pkg_check_modules(LATE_LIBRARIES REQUIRED libmicrohttpd libmosquitto)
include_directories(SYSTEM ${LATE_LIBRARIES_INCLUDE_DIRS})

set(generated ${PROJECT_BINARY_DIR}/generated)
include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${generated})
link_libraries(PkgConfig::LIBRARIES Threads::Threads ${CMAKE_DL_LIBS} m)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS common/*.c node/*.c aggregator/*.c tools/*.c)
list(FILTER sources EXCLUDE REGEX "(\\.simd\\.c|/tools/main\\.c|/tools/training/[^/]*\\.c)$")
add_library(core STATIC ${sources})
target_compile_definitions(core PUBLIC EARSHOT_VERSION="${PROJECT_VERSION}")
include(cmake/kernels.cmake)
include(cmake/generated.cmake)
include(cmake/embed.cmake)
include(cmake/csv.cmake)

add_executable(earshot tools/main.c)
target_link_libraries(earshot PRIVATE core)
include(cmake/install.cmake)

# What the training recipe loads: the simulator and the features.
file(GLOB bridge CONFIGURE_DEPENDS tools/training/*.c)
list(FILTER bridge EXCLUDE REGEX "\\.simd\\.c$")
add_library(training MODULE EXCLUDE_FROM_ALL ${bridge})
target_link_libraries(training PRIVATE core)
target_link_options(training PRIVATE LINKER:-u,renderer_add,-u,audio_file_load_mono,-u,model_parse)

if(EARSHOT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
