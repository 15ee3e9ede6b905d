// Provides: the constants of IEEE 754 single precision.

const FRACTION_BITS = 23u;
// The exponents of the least subnormal and of the greatest finite value's last place.
const LEAST_EXPONENT = -149;
const GREATEST_EXPONENT = 104;
const INFINITY = 0x7f800000u;
const NAN = 0x7fc00000u;
