// The NEON instructions that Go's assembler has no name for. Their operands are the numbers of vector
// registers, with the result last, as in Go. Beside each is its spelling in Arm's manual.

#define ENCODE(opcode, m, n, d) WORD $((opcode) | (m)<<16 | (n)<<5 | (d))

// On two doubles. A comparison gives all ones where it holds, and FMAXNM passes over a NaN.
#define FADD_2D(m, n, d)   ENCODE(0x4e60d400, m, n, d) // FADD   Vd.2D, Vn.2D, Vm.2D
#define FSUB_2D(m, n, d)   ENCODE(0x4ee0d400, m, n, d) // FSUB   Vd.2D, Vn.2D, Vm.2D: n − m
#define FMUL_2D(m, n, d)   ENCODE(0x6e60dc00, m, n, d) // FMUL   Vd.2D, Vn.2D, Vm.2D
#define FDIV_2D(m, n, d)   ENCODE(0x6e60fc00, m, n, d) // FDIV   Vd.2D, Vn.2D, Vm.2D: n / m
#define FMAXNM_2D(m, n, d) ENCODE(0x4e60c400, m, n, d) // FMAXNM Vd.2D, Vn.2D, Vm.2D
#define FCMGE_2D(m, n, d)  ENCODE(0x6e60e400, m, n, d) // FCMGE  Vd.2D, Vn.2D, Vm.2D: n ≥ m
#define FADDP_D(n, d)      ENCODE(0x7e70d800, 0, n, d) // FADDP  Dd, Vn.2D: the sum of the lanes

// From the low or the high pair of four singles to two doubles.
#define FCVTL_2D(n, d)  ENCODE(0x0e617800, 0, n, d) // FCVTL  Vd.2D, Vn.2S
#define FCVTL2_2D(n, d) ENCODE(0x4e617800, 0, n, d) // FCVTL2 Vd.2D, Vn.4S

// From two doubles to the low or the high pair of four singles.
#define FCVTN_2S(n, d)  ENCODE(0x0e616800, 0, n, d) // FCVTN  Vd.2S, Vn.2D
#define FCVTN2_4S(n, d) ENCODE(0x4e616800, 0, n, d) // FCVTN2 Vd.4S, Vn.2D

// On four singles.
#define FADD_4S(m, n, d)  ENCODE(0x4e20d400, m, n, d) // FADD  Vd.4S, Vn.4S, Vm.4S
#define FSUB_4S(m, n, d)  ENCODE(0x4ea0d400, m, n, d) // FSUB  Vd.4S, Vn.4S, Vm.4S: n − m
#define FMUL_4S(m, n, d)  ENCODE(0x6e20dc00, m, n, d) // FMUL  Vd.4S, Vn.4S, Vm.4S
#define FCMGT_4S(m, n, d) ENCODE(0x6ea0e400, m, n, d) // FCMGT Vd.4S, Vn.4S, Vm.4S: n > m

// FMLA Vd.4S, Vn.4S, Vm.S[lane]: d += n times one lane of m
#define FMLA_4S_LANE(m, lane, n, d) ENCODE(0x4f801000 | ((lane)&1)<<21 | ((lane)>>1)<<11, m, n, d)

// ON_FOUR applies one of those to pairs of registers, each given by its first: four doubles in all, or eight singles.
#define ON_FOUR(OP, m, n, d) OP(m, n, d); OP(m+1, n+1, d+1)

// Shorthands for what Go does have, which take the registers' names.
#define CLEAR2(r0, r1) VMOVI $0, r0.B16; VMOVI $0, r1.B16
#define CLEAR4(r0, r1, r2, r3) CLEAR2(r0, r1); CLEAR2(r2, r3)
#define CLEAR_V0_TO_V23 \
	CLEAR4(V0, V1, V2, V3); CLEAR4(V4, V5, V6, V7); CLEAR4(V8, V9, V10, V11); \
	CLEAR4(V12, V13, V14, V15); CLEAR4(V16, V17, V18, V19); CLEAR4(V20, V21, V22, V23)
