// Buffering the writes to a database and its rollback journal.
//
// SQLite writes each page with a system call of its own, and each journal record with three. For a load that touches
// many pages, these cost more than the changes themselves. The buffer joins consecutive writes until SQLite next reads,
// syncs or otherwise uses the file. Durability is unaffected, because SQLite syncs the journal before it writes to the
// database, and the database before it deletes the journal. A database in WAL mode has no such order, and no buffer.
#pragma once

namespace upsert::sqlite {

/// The name of a VFS that adds this buffer to the default VFS. Safe only with PRAGMA synchronous above OFF.
const char* vfs_with_write_buffer();

}  // namespace upsert::sqlite
