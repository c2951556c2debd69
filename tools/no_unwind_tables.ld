/* Leaves the unwind tables out of the images' binaries, of which they take about a tenth.
   A panic aborts and the binaries are stripped, so only an unreadable backtrace would use them.
   Taking a backtrace without them aborts, so no error type in the binaries may take one.
   The C runtime registers the table at start-up, so its begin and end markers stay. */
SECTIONS {
  /DISCARD/ : { *(EXCLUDE_FILE(*crtbegin*.o *crtend*.o) .eh_frame) *(.gcc_except_table*) }
} INSERT AFTER .text;
