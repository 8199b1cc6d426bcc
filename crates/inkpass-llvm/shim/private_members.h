// Reaches the few private members of LLVM's classes that have no accessor. The compiler checks each name and type.
#pragma once

// An explicit instantiation is exempt from access checks.
template <class Tag, auto Member> struct Exposure {
  friend constexpr auto member(Tag) { return Member; }
};

// Makes `member(TAG())` a pointer to MEMBER.
#define EXPOSE(TAG, MEMBER)                                                                                            \
  struct TAG {                                                                                                         \
    friend constexpr auto member(TAG);                                                                                 \
  };                                                                                                                   \
  template struct Exposure<TAG, &MEMBER>
