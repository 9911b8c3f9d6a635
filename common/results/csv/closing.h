/*
 * A file cut between two cases would be, byte for byte, one that a user filtered. So a finished
 * file ends with a row of its first case: every cut then leaves that case short of a row, and no
 * choice of whole cases does.
 */
#pragma once

#include <glib.h>

/*
 * Takes the row that is to end the file out of rows that row_write() made, with or without their
 * header. It is the last of the first case and repeat that has several, so each repeat's rows stay
 * in order. NULL when there is none.
 */
char *closing_row_take(GString *rows);
