/* What a request means. The rules are in Python, in dlfft._direct, and this remembers their answers. */
#ifndef RULINGS_H
#define RULINGS_H

#include "call.h"
#include "direct.h"
#include "ndarray.h"

/* Fills in the call, with the code of its norm or mode. False declines the request, and may leave an exception to clear. */
bool find_ruling(call *c, int32_t *norm, const request *r, const ndarray *x);

#endif
