// Buffering the writes to a rollback journal.
//
// SQLite writes each journal record with three unaligned system calls. For a load that touches many pages, these cost
// more than the changes themselves. The buffer holds the writes until SQLite next reads, syncs or otherwise uses the
// journal. Durability is unaffected, because SQLite syncs the journal before it writes to the database.
#pragma once

namespace upsert::sqlite {

/// The name of a VFS that adds this buffer to the default VFS. Safe only with PRAGMA synchronous above OFF.
const char* vfs_with_journal_buffer();

}  // namespace upsert::sqlite
