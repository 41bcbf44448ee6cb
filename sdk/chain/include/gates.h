// Gates of three inputs for bitsliced S-boxes. Each is one instruction on NVIDIA cards.
#include "portable.h"

BITWISE3(xor3, a ^ b ^ c)
BITWISE3(xor_and, a ^ (b & c))
BITWISE3(xor_or, a ^ (b | c))
BITWISE3(xor_and_not, a ^ (b & ~c))
BITWISE3(xor_or_not, a ^ (b | ~c))
BITWISE3(choose, (a & b) | (~a & c))
