# Run as a script: writes the source file OUTPUT, which holds the bytes of the file INPUT.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "#include \"mini_broker/runs/clock/hooks_library.hpp\"

std::span<const unsigned char> mini_broker::virtual_time::hooks_library() {
  static const unsigned char bytes[] = {${bytes}};
  return bytes;
}
")
