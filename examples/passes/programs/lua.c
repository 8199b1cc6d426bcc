// Runs a Lua script.
#include <stdio.h>

#include "lauxlib.h"
#include "lualib.h"

int main(int count, char **arguments) {
  lua_State *state = luaL_newstate();
  luaL_openlibs(state);
  int status = count == 2 ? luaL_dofile(state, arguments[1]) : 2;
  if (status)
    fprintf(stderr, "%s\n", lua_tostring(state, -1));
  lua_close(state);
  return status;
}
