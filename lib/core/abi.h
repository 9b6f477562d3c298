/* The host's structs may be shorter or longer than ours. They cross the boundary only here. */
#ifndef CG_CORE_ABI_H
#define CG_CORE_ABI_H

#include "corregen.h"

/* Fields that the host's version lacks become zero. */
corregen_status cg_import(void *ours, size_t our_size, const void *hosts, const char *name);

/* Fills the fields that both versions have, and keeps the host's size. */
corregen_status cg_export(void *hosts, const void *ours, size_t our_size, const char *name);

#define CG_IMPORT(ours, hosts) cg_import((ours), sizeof *(ours), (hosts), #hosts)
#define CG_EXPORT(hosts, ours) cg_export((hosts), (ours), sizeof *(ours), #hosts)

#endif
