// Provides: the constants of IEEE 754 double precision, as binary32.wgsl does for single.

const FRACTION_BITS = 52u;
const LEAST_EXPONENT = -1074;
const GREATEST_EXPONENT = 971;
const INFINITY = vec2(0u, 0x7ff00000u);
const NAN = vec2(0u, 0x7ff80000u);
