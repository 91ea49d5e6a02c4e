/* The portable form of Argot's IR: what a backend plugin compiles. It needs only C99.
 * portable-ir.md, in Argot's manual, says what the types and opcodes mean. C++ can use ir.hpp.
 *
 * A module is an array of 32-bit words that holds records, one after another:
 *
 *   module    = MODULE {TYPE | FIELD | CONSTANT | GLOBAL} {function} {ENTRY_POINT}
 *   function  = {VALUE} FUNCTION code END
 *   code      = {INSTRUCTION | construct} INSTRUCTION, the last of which is a terminator
 *   construct = {VALUE} CONSTRUCT {BLOCK code} END
 *
 * Everything, functions included, is defined before it is mentioned, so one pass is enough:
 *
 *   const ArgotIrModule* module = (const ArgotIrModule*)words;
 *   const ArgotIrRecord** defined = calloc(module->id_limit, sizeof *defined);
 *   for (const ArgotIrRecord* r = &module->record; r; r = argot_ir_next(module, r)) {
 *     defined[argot_ir_id_of(r)] = r;
 *     switch (r->kind) { ... }
 *   }
 *
 * The host verifies a module before a plugin sees it.
 *
 * Compatibility
 *  - The host writes the version that the plugin asks for. What a reader must understand in order
 *    to be right is added only with a new version, or as an opcode that the plugin says it handles.
 *  - Within a version a struct may grow at its end, and there may be new flags and new kinds of
 *    record. A reader ignores those that it does not know.
 *  - No number is ever reused or redefined.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define ARGOT_IR_VERSION 1
#define ARGOT_IR_MAGIC 0x52496741u /* "AgIR" */

/* Names a type, field, constant, global, function, value or construct. They share one range, from
 * 1 up to the module's id_limit. Zero is none, and as a type it is void. */
typedef uint32_t ArgotIrId;

/* Data that follows a record's struct, `offset` bytes from the start of the record. */
typedef struct ArgotIrIds {
  uint32_t offset;
  uint32_t count;
} ArgotIrIds;

typedef struct ArgotIrText {
  uint32_t offset;
  uint32_t size; /* In bytes of UTF-8, without the zero that follows them. */
} ArgotIrText;

enum {
  ARGOT_IR_MODULE = 1,
  ARGOT_IR_TYPE = 2,
  ARGOT_IR_FIELD = 3,
  ARGOT_IR_CONSTANT = 4,
  ARGOT_IR_GLOBAL = 5,
  ARGOT_IR_VALUE = 6,
  ARGOT_IR_FUNCTION = 7,
  ARGOT_IR_INSTRUCTION = 8,
  ARGOT_IR_CONSTRUCT = 9,
  ARGOT_IR_BLOCK = 10,
  ARGOT_IR_END = 11,
  ARGOT_IR_ENTRY_POINT = 12
};

/* How every record starts. Sizes are in bytes, and are multiples of 4. */
typedef struct ArgotIrRecord {
  uint32_t size;        /* Up to the next record. */
  uint32_t kind;        /* ARGOT_IR_TYPE for an ArgotIrType, and so on. */
  uint32_t struct_size; /* Of the struct alone, as the writer knew it. */
} ArgotIrRecord;

/* Whether the writer of `*object`, a `Type`, knew of `field`. */
#define ARGOT_IR_HAS_FIELD(Type, object, field) \
  ((object)->record.struct_size >= offsetof(Type, field) + sizeof((object)->field))

enum { ARGOT_IR_MODULE_PRECISE = 1 /* Compile as under ARGOT_FP_PRECISE. */ };

typedef struct ArgotIrModule {
  ArgotIrRecord record;
  uint32_t magic;
  uint32_t version;
  uint32_t word_count; /* Of the whole module. */
  uint32_t id_limit;   /* Every id is less. */
  uint32_t flags;      /* ARGOT_IR_MODULE_ flags. */
} ArgotIrModule;

/* ---- Types ---- */

enum {
  ARGOT_IR_TYPE_VOID = 0, /* Has no record. */
  ARGOT_IR_TYPE_BOOL = 1,
  ARGOT_IR_TYPE_I8 = 2,
  ARGOT_IR_TYPE_I16 = 3,
  ARGOT_IR_TYPE_I32 = 4,
  ARGOT_IR_TYPE_I64 = 5,
  ARGOT_IR_TYPE_U8 = 6,
  ARGOT_IR_TYPE_U16 = 7,
  ARGOT_IR_TYPE_U32 = 8,
  ARGOT_IR_TYPE_U64 = 9,
  ARGOT_IR_TYPE_F16 = 10,
  ARGOT_IR_TYPE_F32 = 11,
  ARGOT_IR_TYPE_F64 = 12,
  ARGOT_IR_TYPE_VECTOR = 13,
  ARGOT_IR_TYPE_ARRAY = 14,
  ARGOT_IR_TYPE_STRUCT = 15,
  ARGOT_IR_TYPE_POINTER = 16,
  ARGOT_IR_TYPE_BUFFER = 17,
  ARGOT_IR_TYPE_TEXTURE = 18,
  ARGOT_IR_TYPE_SAMPLER = 19
};

enum {
  ARGOT_IR_SPACE_FUNCTION = 0, /* One invocation's, for one call. */
  ARGOT_IR_SPACE_PRIVATE = 1,  /* One invocation's, for the whole launch. */
  ARGOT_IR_SPACE_GROUP = 2,
  ARGOT_IR_SPACE_CONSTANT = 3, /* A table that the module holds. */
  ARGOT_IR_SPACE_UNIFORM = 4,  /* A block that the host fills. */
  ARGOT_IR_SPACE_STORAGE = 5,  /* Inside a buffer. */
  ARGOT_IR_SPACE_DEVICE = 6    /* Reached through a 64-bit address. */
};

enum {
  ARGOT_IR_BUFFER_STRUCTURED = 0,
  ARGOT_IR_BUFFER_TYPED = 1,
  ARGOT_IR_BUFFER_RAW = 2,
  ARGOT_IR_BUFFER_CONSTANT = 3 /* As a structured buffer, with one element: a block of uniforms. */
};

enum {
  ARGOT_IR_TEXTURE_1D = 0,
  ARGOT_IR_TEXTURE_2D = 1,
  ARGOT_IR_TEXTURE_3D = 2,
  ARGOT_IR_TEXTURE_CUBE = 3
};

/* Only describes: offsets and strides already say where everything is. */
enum {
  ARGOT_IR_MATRIX_DEFAULT = 0,
  ARGOT_IR_MATRIX_ROW_MAJOR = 1,
  ARGOT_IR_MATRIX_COLUMN_MAJOR = 2
};

enum {
  ARGOT_IR_TYPE_IS_MATRIX = 1,    /* An array that is a matrix in the source. */
  ARGOT_IR_TYPE_IS_WRITABLE = 2,  /* A buffer or a texture. */
  ARGOT_IR_TYPE_IS_ARRAYED = 4,   /* A texture with layers. */
  ARGOT_IR_TYPE_IS_COMPARING = 8, /* A sampler. */
  /* An array of handles with no length in the source. Argot's own launches pass `count`. */
  ARGOT_IR_TYPE_IS_UNBOUNDED = 16
};

/* Equal types have one id. What does not apply to a kind is zero. */
typedef struct ArgotIrType {
  ArgotIrRecord record;
  ArgotIrId id;
  uint32_t kind;
  uint32_t flags;    /* ARGOT_IR_TYPE_IS_ flags. */
  ArgotIrId element; /* Of a vector, array, pointer, buffer or texture. */
  uint32_t count;    /* Of a vector or array. */
  uint32_t stride;   /* Of a vector, array or buffer. */
  uint32_t size[2];  /* See argot_ir_u64. */
  uint32_t alignment;
  uint32_t space;         /* Of a pointer. */
  uint32_t buffer_kind;   /* Of a buffer. */
  uint32_t matrix_order;  /* Of a matrix, or of those in a buffer. */
  ArgotIrText name;       /* Of a struct. Like every name, it may repeat or be empty. */
  ArgotIrIds fields;      /* Of a struct. */
  uint32_t texture_shape; /* Of a texture. */
  uint32_t layout;        /* Only the host uses it. Offsets and strides are final for a backend. */
} ArgotIrType;

enum {
  ARGOT_IR_FIELD_IS_ADDRESS = 1,       /* A u64 that is a pointer in the source. */
  ARGOT_IR_FIELD_IS_PINNED = 2,        /* The source gives it an offset. */
  ARGOT_IR_FIELD_IS_SPECIALIZATION = 4 /* It is a specialization constant in the source. */
};

typedef struct ArgotIrField {
  ArgotIrRecord record;
  ArgotIrId id;
  ArgotIrId type;
  uint32_t offset;
  uint32_t flags; /* ARGOT_IR_FIELD_IS_ flags. */
  ArgotIrText name;
  /* What the source says. */
  uint32_t matrix_order;
  uint32_t pinned_offset;
  ArgotIrId pointee; /* Of an address, unless that is void or holds this struct. */
  uint32_t specialization_id;
  uint32_t default_bits[2]; /* Of a specialization constant. See argot_ir_u64. */
} ArgotIrField;

/* ---- Values ---- */

/* A parameter of the function or loop, or a result of the construct, that comes next. All else
 * that can be an operand has `id` and `type` in the same places (see argot_ir_type_of). */
typedef struct ArgotIrValue {
  ArgotIrRecord record;
  ArgotIrId id;
  ArgotIrId type;
} ArgotIrValue;

typedef struct ArgotIrConstant {
  ArgotIrRecord record;
  ArgotIrId id;
  ArgotIrId type;
  uint32_t bits[2]; /* Of a scalar, zero-extended. See argot_ir_u64. */
  ArgotIrIds parts; /* Of a composite: one for each part, or none if it is all zeros. */
} ArgotIrConstant;

enum {
  ARGOT_IR_GLOBAL_VARIABLE = 0, /* A pointer into private, group or constant memory. */
  /* The rest are parameters, which the host binds. */
  ARGOT_IR_GLOBAL_RESOURCE = 1,      /* A buffer, texture or sampler, or an array of them. */
  ARGOT_IR_GLOBAL_UNIFORMS = 2,      /* A uniform pointer to a struct. */
  ARGOT_IR_GLOBAL_PUSH_CONSTANTS = 3 /* The same, with no binding. */
};

enum {
  ARGOT_IR_GLOBAL_IS_COHERENT = 1,   /* Writes by other groups must be seen. */
  ARGOT_IR_GLOBAL_IS_TRANSPARENT = 2 /* The source uses its fields by their own names. */
};

typedef struct ArgotIrGlobal {
  ArgotIrRecord record;
  ArgotIrId id;
  ArgotIrId type; /* Of the global as an operand. */
  uint32_t kind;
  uint32_t flags; /* ARGOT_IR_GLOBAL_IS_ flags. */
  ArgotIrId initializer;
  uint32_t set;
  uint32_t binding;
  uint32_t location; /* An ArgotLocation. */
  ArgotIrText name;
  ArgotIrText entry_point;  /* The one whose parameter list declares it, if any. */
  ArgotIrText image_format; /* What the source says of a writable texture, such as "rgba8". */
} ArgotIrGlobal;

/* ---- Code ---- */

enum { ARGOT_IR_INLINE_DEFAULT = 0, ARGOT_IR_INLINE_ALWAYS = 1, ARGOT_IR_INLINE_NEVER = 2 };

typedef struct ArgotIrFunction {
  ArgotIrRecord record;
  ArgotIrId id;
  ArgotIrId result_type;
  uint32_t inlining;
  uint32_t location;
  ArgotIrText name;
  ArgotIrIds parameters;
} ArgotIrFunction;

/* Calls X(NAME, number, "text") for each opcode. */
/* clang-format off */
#define ARGOT_IR_OPCODES(X) \
  X(IF, 10, "if") \
  X(LOOP, 11, "loop") \
  X(SWITCH, 12, "switch") \
  X(SCOPE, 13, "scope") \
  X(EXIT, 20, "exit") \
  X(CONTINUE, 21, "continue") \
  X(REPEAT, 22, "repeat") \
  X(RETURN, 23, "return") \
  X(UNREACHABLE, 24, "unreachable") \
  X(CALL, 30, "call") \
  X(ADD, 40, "add") \
  X(SUB, 41, "sub") \
  X(MUL, 42, "mul") \
  X(DIV, 43, "div") \
  X(REM, 44, "rem") \
  X(NEG, 45, "neg") \
  X(ABS, 46, "abs") \
  X(MIN, 47, "min") \
  X(MAX, 48, "max") \
  X(AND, 60, "and") \
  X(OR, 61, "or") \
  X(XOR, 62, "xor") \
  X(NOT, 63, "not") \
  X(SHL, 64, "shl") \
  X(SHR, 65, "shr") \
  X(COUNT_ONES, 66, "count_ones") \
  X(LEADING_ZEROS, 67, "leading_zeros") \
  X(TRAILING_ZEROS, 68, "trailing_zeros") \
  X(REVERSE_BITS, 69, "reverse_bits") \
  X(EQ, 80, "eq") \
  X(NE, 81, "ne") \
  X(LT, 82, "lt") \
  X(LE, 83, "le") \
  X(SELECT, 84, "select") \
  X(CONVERT, 90, "convert") \
  X(BITCAST, 91, "bitcast") \
  X(FMA, 100, "fma") \
  X(SQRT, 101, "sqrt") \
  X(FLOOR, 102, "floor") \
  X(CEIL, 103, "ceil") \
  X(TRUNC, 104, "trunc") \
  X(ROUND, 105, "round") \
  X(RSQRT, 120, "rsqrt") \
  X(EXP, 121, "exp") \
  X(EXP2, 122, "exp2") \
  X(LOG, 123, "log") \
  X(LOG2, 124, "log2") \
  X(POW, 125, "pow") \
  X(SIN, 126, "sin") \
  X(COS, 127, "cos") \
  X(TAN, 128, "tan") \
  X(ASIN, 129, "asin") \
  X(ACOS, 130, "acos") \
  X(ATAN, 131, "atan") \
  X(ATAN2, 132, "atan2") \
  X(SINH, 133, "sinh") \
  X(COSH, 134, "cosh") \
  X(TANH, 135, "tanh") \
  X(ASINH, 136, "asinh") \
  X(ACOSH, 137, "acosh") \
  X(ATANH, 138, "atanh") \
  X(CONSTRUCT, 160, "construct") \
  X(EXTRACT, 161, "extract") \
  X(INSERT, 162, "insert") \
  X(EXTRACT_AT, 163, "extract_at") \
  X(VAR, 180, "var") \
  X(LOAD, 181, "load") \
  X(STORE, 182, "store") \
  X(FIELD_PTR, 183, "field_ptr") \
  X(ELEMENT_PTR, 184, "element_ptr") \
  X(BUFFER_ELEMENT, 185, "buffer_element") \
  X(BUFFER_AT, 186, "buffer_at") \
  X(BUFFER_LENGTH, 187, "buffer_length") \
  X(BUFFER_STRIDE, 188, "buffer_stride") \
  X(FROM_ADDRESS, 189, "from_address") \
  X(TO_ADDRESS, 190, "to_address") \
  X(ATOMIC_LOAD, 200, "atomic_load") \
  X(ATOMIC_STORE, 201, "atomic_store") \
  X(ATOMIC_EXCHANGE, 202, "atomic_exchange") \
  X(ATOMIC_COMPARE_EXCHANGE, 203, "atomic_compare_exchange") \
  X(ATOMIC_ADD, 204, "atomic_add") \
  X(ATOMIC_MIN, 205, "atomic_min") \
  X(ATOMIC_MAX, 206, "atomic_max") \
  X(ATOMIC_AND, 207, "atomic_and") \
  X(ATOMIC_OR, 208, "atomic_or") \
  X(ATOMIC_XOR, 209, "atomic_xor") \
  X(BARRIER, 220, "barrier") \
  X(FENCE, 221, "fence") \
  X(WAVE_BARRIER, 222, "wave_barrier") \
  X(LOCAL_ID, 230, "local_id") \
  X(LOCAL_INDEX, 231, "local_index") \
  X(GROUP_ID, 232, "group_id") \
  X(GLOBAL_ID, 233, "global_id") \
  X(GROUP_SIZE, 234, "group_size") \
  X(GROUP_COUNT, 235, "group_count") \
  X(LANE_INDEX, 236, "lane_index") \
  X(LANE_COUNT, 237, "lane_count") \
  X(WAVE_INDEX, 238, "wave_index") \
  X(WAVE_COUNT, 239, "wave_count") \
  X(WAVE_BALLOT, 250, "wave_ballot") \
  X(WAVE_FIRST, 251, "wave_first") \
  X(WAVE_SHUFFLE, 252, "wave_shuffle") \
  X(WAVE_REDUCE, 253, "wave_reduce") \
  X(WAVE_PREFIX, 254, "wave_prefix") \
  X(TEXEL_PTR, 270, "texel_ptr") \
  X(TEXTURE_LOAD, 271, "texture_load") \
  X(TEXTURE_SIZE, 272, "texture_size") \
  X(TEXTURE_LEVELS, 273, "texture_levels") \
  X(TEXTURE_SAMPLE, 274, "texture_sample") \
  X(TEXTURE_COMPARE, 275, "texture_compare") \
  X(TEXTURE_GATHER, 276, "texture_gather") \
  X(TEXTURE_GATHER_COMPARE, 277, "texture_gather_compare")
/* clang-format on */

/* ARGOT_IR_OP_ADD and so on. */
#define ARGOT_IR_ENUMERATOR(name, number, text) ARGOT_IR_OP_##name = (number),
enum { ARGOT_IR_OP_NONE = 0, ARGOT_IR_OPCODES(ARGOT_IR_ENUMERATOR) };
#undef ARGOT_IR_ENUMERATOR

/* The immediate of `loop`. */
enum {
  ARGOT_IR_UNROLL_DEFAULT = 0,
  ARGOT_IR_UNROLL_NEVER = 1,
  ARGOT_IR_UNROLL_PREFER = 2,
  ARGOT_IR_UNROLL_FORCE = 3
};

/* Of the atomics. */
enum {
  ARGOT_IR_ORDER_RELAXED = 0,
  ARGOT_IR_ORDER_ACQUIRE = 1,
  ARGOT_IR_ORDER_RELEASE = 2,
  ARGOT_IR_ORDER_ACQUIRE_RELEASE = 3,
  ARGOT_IR_ORDER_SEQUENTIAL = 4
};

/* Of `barrier`, `fence` and `wave_barrier`: a set of these. */
enum { ARGOT_IR_MEMORY_GROUP = 1, ARGOT_IR_MEMORY_DEVICE = 2 };

/* Of `wave_reduce` and `wave_prefix`. */
enum {
  ARGOT_IR_REDUCE_ADD = 0,
  ARGOT_IR_REDUCE_MUL = 1,
  ARGOT_IR_REDUCE_MIN = 2,
  ARGOT_IR_REDUCE_MAX = 3,
  ARGOT_IR_REDUCE_AND = 4,
  ARGOT_IR_REDUCE_OR = 5,
  ARGOT_IR_REDUCE_XOR = 6
};

typedef struct ArgotIrInstruction {
  ArgotIrRecord record;
  ArgotIrId id; /* Zero, like its type, if it gives no value. */
  ArgotIrId type;
  uint32_t opcode;
  /* By the opcode: the index of a part; an axis; the id of the function that it calls or of the
   * construct that it jumps to; one of the constants above; or zero. */
  uint32_t immediate;
  uint32_t location;
  ArgotIrIds operands;
} ArgotIrInstruction;

/* An `if`, `loop`, `switch` or `scope`. */
typedef struct ArgotIrConstruct {
  ArgotIrRecord record;
  ArgotIrId id;
  uint32_t opcode;
  uint32_t immediate;
  uint32_t location;
  ArgotIrIds operands;
  ArgotIrIds results;
  /* Of a loop's two blocks. */
  ArgotIrIds body_parameters;
  ArgotIrIds continuing_parameters;
} ArgotIrConstruct;

/* Starts a construct's next block. */
typedef struct ArgotIrBlock {
  ArgotIrRecord record;
  ArgotIrId construct;
  uint32_t index;
  ArgotIrIds cases; /* Constants, in each block of a switch but the last. */
} ArgotIrBlock;

typedef struct ArgotIrEnd {
  ArgotIrRecord record;
  ArgotIrId owner; /* The construct or function that ends. */
} ArgotIrEnd;

typedef struct ArgotIrEntryPoint {
  ArgotIrRecord record;
  ArgotIrId function;
  uint32_t group_size[3];
  uint32_t wave_size; /* 0 leaves it to the target. */
  ArgotIrText name;
  ArgotIrIds parameters; /* The globals that a launch has an argument for, in order. */
  /* For each size that is a specialization constant, one more than its id; else 0. */
  uint32_t group_size_ids[3];
} ArgotIrEntryPoint;

/* ---- Reading ---- */

/* Null after the last record. */
static inline const ArgotIrRecord* argot_ir_next(const ArgotIrModule* module,
                                                 const ArgotIrRecord* record) {
  const uint32_t* next = (const uint32_t*)record + record->size / 4;
  return next < (const uint32_t*)module + module->word_count ? (const ArgotIrRecord*)next : NULL;
}

static inline const ArgotIrId* argot_ir_ids(const ArgotIrRecord* record, ArgotIrIds ids) {
  return (const ArgotIrId*)record + ids.offset / 4;
}

static inline const char* argot_ir_text(const ArgotIrRecord* record, ArgotIrText text) {
  return (const char*)record + text.offset;
}

static inline uint64_t argot_ir_u64(const uint32_t halves[2]) {
  return (uint64_t)halves[1] << 32 | halves[0];
}

/* What a record defines, or zero. */
static inline ArgotIrId argot_ir_id_of(const ArgotIrRecord* record) {
  if (record->kind < ARGOT_IR_TYPE || record->kind > ARGOT_IR_CONSTRUCT) return 0;
  return ((const uint32_t*)record)[offsetof(ArgotIrValue, id) / 4];
}

/* Of a value, constant, global or instruction. */
static inline ArgotIrId argot_ir_type_of(const ArgotIrRecord* record) {
  return ((const uint32_t*)record)[offsetof(ArgotIrValue, type) / 4];
}
