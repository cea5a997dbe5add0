/* A token bucket in one word, so that one compare-and-swap changes it. Pure.
 *
 * Zero is a full bucket, and so is any word that these functions could not have made. Time is
 * the wall clock's: unlike the time since boot, it means the same after a reboot and in every
 * time namespace. */
#pragma once

#include "shim/policy/settings.h"

enum { MILLITOKENS_PER_TOKEN = 1000 };

uint32_t bucket_capacity_millitokens(const struct budget *budget);
uint32_t bucket_millitokens(uint64_t bucket, const struct budget *budget, int64_t epoch_ms);

/* Takes one token if there is one. A refusal can change the word too, so store it either way. */
bool bucket_take(uint64_t *bucket, const struct budget *budget, int64_t epoch_ms);

/* Adds no more than fits. It needs no clock, since adding and refilling commute. */
uint64_t bucket_add(uint64_t bucket, uint32_t millitokens);
