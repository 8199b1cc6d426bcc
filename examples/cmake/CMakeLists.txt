# Lowers each OpenCL file in kernels/ to PTX and to an AMDGPU object.
cmake_minimum_required(VERSION 3.20)
project(kernels LANGUAGES NONE)

find_program(CLANG clang-22 REQUIRED)
find_program(INKPASS_OPT inkpass-opt REQUIRED)
set(PASSES "gpu-lower,default<O2>" CACHE STRING "The pipeline for inkpass-opt")

# clang writes a source's path into the bitcode. Through this link it is the same on every machine.
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/source SYMBOLIC)

# Adds the target gpu-kernels, which turns each source into gpu/NAME.suffix. Further arguments go to clang.
function(lower_kernels gpu sources filetype suffix)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${gpu})
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM LAST_ONLY name)
    set(stem ${gpu}/${name})
    add_custom_command(
      OUTPUT ${stem}.bc
      COMMAND ${CLANG} ${ARGN} -nogpulib -O2 -Xclang -disable-llvm-passes -emit-llvm
              -ffile-compilation-dir=. -MD -MF ${stem}.d -c source/${source} -o ${stem}.bc
      DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CLANG}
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

file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS kernels/*.cl)
lower_kernels(sm_80 "${sources}" asm ptx --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx80)
lower_kernels(gfx90a "${sources}" obj o --target=amdgcn-amd-amdhsa -mcpu=gfx90a)
