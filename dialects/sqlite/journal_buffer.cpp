#include "dialects/sqlite/journal_buffer.h"

#include <fcntl.h>
#include <sqlite3.h>

#include <memory>

#include "core/base/bytes.h"
#include "core/base/file.h"

namespace upsert::sqlite {
namespace {

/// The default VFS takes less than 128 KiB in one write.
constexpr std::size_t kJournalWriteSize = 120U << 10U;
constexpr sqlite3_int64 kWritebackSize = 2U << 20U;

sqlite3_vfs* default_vfs() {
  static sqlite3_vfs* const kVfs = sqlite3_vfs_find(nullptr);
  return kVfs;
}

/// SQLite allocates this struct, with the default VFS's own file object directly after it.
struct BufferedJournal : sqlite3_file {
  File watched;  ///< Used only to request writeback. SQLite does not lock a journal, so closing this drops no lock.
  Bytes pending;
  sqlite3_int64 start = 0;
  sqlite3_int64 written_back = 0;

  static BufferedJournal& of(sqlite3_file* file) { return *static_cast<BufferedJournal*>(file); }
  sqlite3_file* inner() { return reinterpret_cast<sqlite3_file*>(this + 1); }

  /// Bytes that could not be written stay pending, so that every later call fails too.
  int flush() {
    if (pending.empty()) return SQLITE_OK;
    const int code = inner()->pMethods->xWrite(inner(), pending.data(), static_cast<int>(pending.size()), start);
    if (code != SQLITE_OK) return code;
    start += std::ssize(pending.view());
    pending.clear();
    if (start - written_back >= kWritebackSize) {  // Writing back early leaves little for the sync to do.
      ::sync_file_range(watched.descriptor(), written_back, start - written_back, SYNC_FILE_RANGE_WRITE);
      written_back = start;
    }
    return SQLITE_OK;
  }

  int write(std::string_view bytes, sqlite3_int64 offset) {
    if (offset != start + std::ssize(pending.view()) || pending.size() + bytes.size() > kJournalWriteSize) {
      if (const int code = flush(); code != SQLITE_OK) return code;
      start = offset;
    }
    pending.append(bytes);
    return SQLITE_OK;
  }

  int close() {
    const int flushed = flush();
    const int closed = inner()->pMethods->xClose(inner());
    std::destroy_at(this);
    return flushed != SQLITE_OK ? flushed : closed;
  }
};

template <auto Method, typename... Arguments>
int pass_on(sqlite3_file* file, Arguments... arguments) {
  sqlite3_file* inner = BufferedJournal::of(file).inner();
  return (inner->pMethods->*Method)(inner, arguments...);
}

template <auto Method, typename... Arguments>
int flush_and_pass_on(sqlite3_file* file, Arguments... arguments) {
  const int code = BufferedJournal::of(file).flush();
  return code != SQLITE_OK ? code : pass_on<Method>(file, arguments...);
}

using Methods = sqlite3_io_methods;

constexpr Methods kJournalMethods{
    .iVersion = 1,
    .xClose = [](sqlite3_file* file) { return BufferedJournal::of(file).close(); },
    .xRead = flush_and_pass_on<&Methods::xRead>,
    .xWrite =
        [](sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
          return BufferedJournal::of(file).write({static_cast<const char*>(bytes), static_cast<std::size_t>(size)},
                                                 offset);
        },
    .xTruncate = flush_and_pass_on<&Methods::xTruncate>,
    .xSync = flush_and_pass_on<&Methods::xSync>,
    .xFileSize = flush_and_pass_on<&Methods::xFileSize>,
    .xLock = pass_on<&Methods::xLock>,
    .xUnlock = pass_on<&Methods::xUnlock>,
    .xCheckReservedLock = pass_on<&Methods::xCheckReservedLock>,
    .xFileControl = pass_on<&Methods::xFileControl>,
    .xSectorSize = pass_on<&Methods::xSectorSize>,
    .xDeviceCharacteristics = pass_on<&Methods::xDeviceCharacteristics>,
};

int open_file(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* granted) {
  if ((flags & SQLITE_OPEN_MAIN_JOURNAL) == 0) return default_vfs()->xOpen(default_vfs(), name, file, flags, granted);
  file->pMethods = nullptr;
  const int code = default_vfs()->xOpen(default_vfs(), name, BufferedJournal::of(file).inner(), flags, granted);
  if (code != SQLITE_OK) return code;
  auto* journal = new (file) BufferedJournal{{&kJournalMethods}, File(::open(name, O_RDONLY | O_CLOEXEC), "")};
  journal->pending.room(kJournalWriteSize);  // Reserved now, so that no write allocates and so none can throw.
  return SQLITE_OK;
}

}  // namespace

const char* vfs_with_journal_buffer() {
  static sqlite3_vfs vfs = *default_vfs();
  if (vfs.xOpen != open_file) {
    vfs.zName = "upsert";
    vfs.szOsFile += sizeof(BufferedJournal);
    vfs.xOpen = open_file;
    sqlite3_vfs_register(&vfs, 0);
  }
  return vfs.zName;
}

}  // namespace upsert::sqlite
