// The assertions that the translated source is made of. The standard library is not used, as
// amd.h holds the C library's headers already, preprocessed as C.

using _Bool = bool;
#define restrict __restrict
#define _Noreturn
#define wchar_t c_wide_character
extern "C" {
#include "amd.h"
}

// clang-format off
template <class T> constexpr bool is_void = __is_same(const T, const void);
template <class T> constexpr bool is_float = __is_same(const T, const float);
template <class T> constexpr bool is_function = false;
template <class R, class... P> constexpr bool is_function<R(P...)> = true;
template <class T> struct Pointer { static constexpr bool is = false; };
template <class T> struct Pointer<T*> { static constexpr bool is = true; using Target = T; };
template <class T> struct Pointer<T* const> : Pointer<T*> {};
// clang-format on

// Whether a value of one type can be passed as the other. We hold handles as void*, enums as
// integers, and some addresses as size_t.
template <class Ours, class Theirs> constexpr bool alike() {
    if constexpr (Pointer<Ours>::is && Pointer<Theirs>::is) {
        using Target = typename Pointer<Theirs>::Target;
        return is_void<Target> || alike<typename Pointer<Ours>::Target, Target>();
    } else if constexpr (is_void<Ours> || is_void<Theirs>) {
        return is_void<Ours> && (is_void<Theirs> || __is_class(Theirs) || is_function<Theirs>);
    } else if constexpr (Pointer<Theirs>::is) {
        return __is_same(Ours, size_t) && is_void<typename Pointer<Theirs>::Target>;
    } else {
        return !Pointer<Ours>::is && sizeof(Ours) == sizeof(Theirs) &&
               is_float<Ours> == is_float<Theirs> && __is_class(Ours) == __is_class(Theirs);
    }
}

template <class OurResult, class... Ours> struct Signature {
    template <class Result, class... Theirs> static constexpr bool fits(Result (*)(Theirs...)) {
        if constexpr (sizeof...(Ours) != sizeof...(Theirs)) return false;
        else return alike<OurResult, Result>() && (alike<Ours, Theirs>() && ...);
    }
};

#define FUNCTION(name, ...) static_assert(Signature<__VA_ARGS__>::fits(name), #name);

// Some constants are integers cast to pointers, which C++ will not compare while compiling. The
// compiler still folds them, and so knows this choice's result exactly when the two are equal.
extern int unknown;
#define CONSTANT(name, value) \
    static_assert(__builtin_constant_p((long long)(name) == (value) ? 0 : unknown), #name);

#define STRUCT(Ours, Theirs) \
    static_assert(sizeof(Ours) == sizeof(Theirs) && alignof(Ours) == alignof(Theirs), #Theirs);
#define FIELD(Ours, Theirs, field)                                    \
    static_assert(offsetof(Ours, field) == offsetof(Theirs, field) && \
                      sizeof(Ours::field) == sizeof(Theirs::field),   \
                  #field);
