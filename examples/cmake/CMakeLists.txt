# Lowers each OpenCL file in kernels/ to PTX and to an AMDGPU object.
cmake_minimum_required(VERSION 3.20)
project(kernels LANGUAGES NONE)

find_program(CLANG clang-22 REQUIRED)
find_program(INKPASS_OPT inkpass-opt REQUIRED)
set(PASSES "gpu-lower,default<O2>" CACHE STRING "The pipeline for inkpass-opt")

# Adds the target gpu-kernels, which turns each source into gpu/NAME.suffix. Further arguments go to clang.
function(lower_kernels gpu sources filetype suffix)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${gpu})
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM LAST_ONLY name)
    set(stem ${gpu}/${name})
    # The prefix maps keep absolute paths out of the bitcode, so that a cache can share it.
    add_custom_command(
      OUTPUT ${stem}.bc
      COMMAND ${CLANG} ${ARGN} -nogpulib -O2 -Xclang -disable-llvm-passes -emit-llvm
              -ffile-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}=. -ffile-compilation-dir=.
              -MD -MF ${stem}.d -c ${source} -o ${stem}.bc
      DEPENDS ${source} ${CLANG}
      DEPFILE ${stem}.d
      COMMENT "Compiling ${stem}.bc"
      VERBATIM)
    add_custom_command(
      OUTPUT ${stem}.${suffix}
      COMMAND ${INKPASS_OPT} -passes=${PASSES} -filetype=${filetype} ${stem}.bc -o ${stem}.${suffix}
      DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${stem}.bc ${INKPASS_OPT}
      COMMENT "Lowering ${stem}.${suffix}"
      VERBATIM)
    list(APPEND outputs ${stem}.${suffix})
  endforeach()
  add_custom_target(${gpu}-kernels ALL DEPENDS ${outputs})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS kernels/*.cl)
lower_kernels(sm_80 "${sources}" asm ptx --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx80)
lower_kernels(gfx90a "${sources}" obj o --target=amdgcn-amd-amdhsa -mcpu=gfx90a)
