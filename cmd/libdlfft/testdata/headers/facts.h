// Printing what a compiled program keeps of a header.
#include <stddef.h>
#include <stdio.h>

#define VALUE(name) printf(#name " = %lld\n", (long long)(name))
#define FIELD(type, name) printf(#type "." #name ": %zu bytes at %zu of %zu\n", sizeof((type *)0)->name, offsetof(type, name), sizeof(type))
