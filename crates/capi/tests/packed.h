// Reads the packed records that a test printed. Include it after check.h.

// Whether a record's packed numbers are these. ANY stands for any one, and MORE for all the rest.
#define WAS_PACKED(...) \
  was_packed((const uint64_t[]){__VA_ARGS__}, LENGTH(((const uint64_t[]){__VA_ARGS__})))
#define ANY UINT64_MAX
#define MORE (ANY - 1)

static inline uint64_t unpack(const char **at) {
  const char *digits =
      "!#$&'()+-./:;<>?[]^_`{|}stuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqr";
  uint64_t digit = (uint64_t)(strchr(digits, *(*at)++) - digits);
  return digit < 32 ? digit + 32 * unpack(at) : digit - 32;
}

static inline int was_packed(const uint64_t *wanted, uint32_t count) {
  for (const char *at = printed; (at = strstr(at, " p="));) {
    uint32_t matched = 0;
    for (at += 3; matched < count && wanted[matched] != MORE && *at != ' '; matched++) {
      if (unpack(&at) != wanted[matched] && wanted[matched] != ANY) break;
    }
    if (matched == count ? *at == ' ' : wanted[matched] == MORE) return 1;
  }
  return 0;
}
