// Gathering the writes to a rollback journal.
//
// SQLite writes each journal record with three system calls, none of them aligned, which for a load that touches many
// pages costs more than the changes themselves. Here they are held until SQLite next does anything else with the
// journal. Durability is untouched, because SQLite syncs the journal before it writes to the database.
#pragma once

namespace upsert::sqlite {

/// The name of a VFS that is the default one but for that. It is safe only with PRAGMA synchronous above OFF.
const char* vfs_with_journal_buffer();

}  // namespace upsert::sqlite
