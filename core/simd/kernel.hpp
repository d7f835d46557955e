#pragma once

// MOTE_KERNEL compiles a function once per instruction set and picks a clone at start-up. The
// build forbids fused multiply-add and reassociation, so all clones give the same bits. A kernel
// must not throw. ThreadSanitizer crashes in the clone resolver; Clang cannot clone templates.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define MOTE_KERNEL __attribute__((target_clones("avx512f", "avx2", "default"), flatten))
#else
#define MOTE_KERNEL
#endif

// Promises that the iterations of the next loop are independent, which lets it vectorise.
#if defined(__clang__)
#define MOTE_IVDEP
#else
#define MOTE_IVDEP _Pragma("GCC ivdep")
#endif

namespace mote {

/// Kernels combine their tests as numbers, since a branch would keep a loop from vectorising.
constexpr double truth_of(bool test) { return test ? 1.0 : 0.0; }

}  // namespace mote
