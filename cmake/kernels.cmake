# Compiles every *.simd.c once per instruction set; see common/simd.h.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS
  common/*.simd.c node/*.simd.c aggregator/*.simd.c tools/*.simd.c)

function(add_kernels name lanes)
  add_library(kernels_${name} OBJECT ${kernels})
  target_compile_definitions(kernels_${name} PRIVATE SIMD_SUFFIX=${name} LANES=${lanes})
  target_compile_options(kernels_${name} PRIVATE -ffp-contract=fast -Wno-psabi ${ARGN})
  target_sources(core PRIVATE $<TARGET_OBJECTS:kernels_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  # Ordered for the slowest core, which cannot reorder instructions itself.
  add_kernels(neon 4 -march=armv8-a -mtune=cortex-a53)
else()
  add_kernels(baseline 4)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_kernels(avx2 8 -mavx2 -mfma)
  if(EARSHOT_EMULATE_AVX512)
    add_kernels(avx512 16)
    set_property(SOURCE common/simd.c APPEND PROPERTY COMPILE_DEFINITIONS EMULATE_AVX512)
  else()
    add_kernels(avx512 16 -mavx512f -mavx512dq -mfma)
  endif()
endif()
