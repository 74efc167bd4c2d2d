//! Dalvik instructions: one opcode table drives decoding, printing and operand checks.
