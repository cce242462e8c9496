#include "dialects/sqlite/write_buffer.h"

#include <fcntl.h>
#include <sqlite3.h>

#include <memory>
#include <optional>

#include "core/base/bytes.h"
#include "core/base/file.h"

namespace upsert::sqlite {
namespace {

/// Writes are joined while they start in one such block. With the largest page, that stays below the 128 KiB that the
/// default VFS takes at once.
constexpr sqlite3_int64 kBlockSize = 64U << 10U;
constexpr sqlite3_int64 kWritebackSize = 2U << 20U;

sqlite3_vfs* default_vfs() {
  static sqlite3_vfs* const kVfs = sqlite3_vfs_find(nullptr);
  return kVfs;
}

/// SQLite allocates this struct, with the default VFS's own file object directly after it.
struct BufferedFile : sqlite3_file {
  const char* name = nullptr;
  bool is_journal = false;
  bool is_in_wal_mode = false;
  /// Used only to request writeback. Closing it drops the process's locks on the file, so it is closed last.
  std::optional<File> writeback_file;
  Bytes pending;
  sqlite3_int64 start = 0;
  sqlite3_int64 not_written_back = 0;

  static BufferedFile& of(sqlite3_file* file) { return *static_cast<BufferedFile*>(file); }
  sqlite3_file* inner() { return reinterpret_cast<sqlite3_file*>(this + 1); }

  /// A journal's bytes that could not be written stay pending, so that every later call fails too. A database's are
  /// dropped: the failure ends the transaction, and the rollback must be able to write.
  int flush() {
    if (pending.empty()) return SQLITE_OK;
    const int code = inner()->pMethods->xWrite(inner(), pending.data(), static_cast<int>(pending.size()), start);
    if (code != SQLITE_OK && is_journal) return code;
    start += std::ssize(pending.view());
    not_written_back += std::ssize(pending.view());
    pending.clear();
    if (not_written_back >= kWritebackSize) start_writeback();
    return code;
  }

  /// Writing back early leaves little for the sync to do.
  void start_writeback() {
    if (!writeback_file) writeback_file.emplace(::open(name, O_RDONLY | O_CLOEXEC), "");
    ::sync_file_range(writeback_file->descriptor(), 0, start / kBlockSize * kBlockSize, SYNC_FILE_RANGE_WRITE);
    not_written_back = 0;
  }

  int write(const void* bytes, int size, sqlite3_int64 offset) {
    if (is_in_wal_mode) return inner()->pMethods->xWrite(inner(), bytes, size, offset);
    if (offset != start + std::ssize(pending.view()) || offset / kBlockSize != start / kBlockSize) {
      if (const int code = flush(); code != SQLITE_OK) return code;
      start = offset;
    }
    pending.append({static_cast<const char*>(bytes), static_cast<std::size_t>(size)});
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
auto pass_on(sqlite3_file* file, Arguments... arguments) {
  sqlite3_file* inner = BufferedFile::of(file).inner();
  return (inner->pMethods->*Method)(inner, arguments...);
}

template <auto Method, typename... Arguments>
int flush_and_pass_on(sqlite3_file* file, Arguments... arguments) {
  const int code = BufferedFile::of(file).flush();
  return code != SQLITE_OK ? code : pass_on<Method>(file, arguments...);
}

/// SQLite would take a full disk for the failure of one statement, but the dropped pages may be an earlier one's. An
/// I/O error ends the whole transaction.
template <auto Method, typename... Arguments>
int flush_and_read(sqlite3_file* file, Arguments... arguments) {
  return BufferedFile::of(file).flush() != SQLITE_OK ? SQLITE_IOERR_WRITE : pass_on<Method>(file, arguments...);
}

using Methods = sqlite3_io_methods;

// A later version would add memory-mapped reads, which would bypass the buffer.
constexpr Methods kBufferedMethods{
    .iVersion = 2,
    .xClose = [](sqlite3_file* file) { return BufferedFile::of(file).close(); },
    .xRead = flush_and_read<&Methods::xRead>,
    .xWrite = [](sqlite3_file* file, const void* bytes, int size,
                 sqlite3_int64 offset) { return BufferedFile::of(file).write(bytes, size, offset); },
    .xTruncate = flush_and_pass_on<&Methods::xTruncate>,
    .xSync = flush_and_pass_on<&Methods::xSync>,
    .xFileSize = flush_and_read<&Methods::xFileSize>,
    .xLock = pass_on<&Methods::xLock>,
    .xUnlock = flush_and_pass_on<&Methods::xUnlock>,
    .xCheckReservedLock = pass_on<&Methods::xCheckReservedLock>,
    .xFileControl = pass_on<&Methods::xFileControl>,
    .xSectorSize = pass_on<&Methods::xSectorSize>,
    .xDeviceCharacteristics = pass_on<&Methods::xDeviceCharacteristics>,
    .xShmMap =
        [](sqlite3_file* file, int region, int size, int extends, volatile void** mapped) {
          BufferedFile::of(file).is_in_wal_mode = true;
          return flush_and_pass_on<&Methods::xShmMap>(file, region, size, extends, mapped);
        },
    .xShmLock = pass_on<&Methods::xShmLock>,
    .xShmBarrier = pass_on<&Methods::xShmBarrier>,
    .xShmUnmap = pass_on<&Methods::xShmUnmap>,
};

int open_file(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* granted) {
  const bool is_journal = (flags & SQLITE_OPEN_MAIN_JOURNAL) != 0;
  if (name == nullptr || (!is_journal && (flags & SQLITE_OPEN_MAIN_DB) == 0)) {
    return default_vfs()->xOpen(default_vfs(), name, file, flags, granted);
  }
  file->pMethods = nullptr;
  const int code = default_vfs()->xOpen(default_vfs(), name, BufferedFile::of(file).inner(), flags, granted);
  if (code != SQLITE_OK) return code;
  auto* buffered = new (file) BufferedFile{{&kBufferedMethods}, name, is_journal};
  buffered->pending.room(2 * kBlockSize);  // Reserved now, so that no write allocates and so none can throw.
  return SQLITE_OK;
}

}  // namespace

const char* vfs_with_write_buffer() {
  static sqlite3_vfs vfs = *default_vfs();
  if (vfs.xOpen != open_file) {
    vfs.zName = "upsert";
    vfs.szOsFile += sizeof(BufferedFile);
    vfs.xOpen = open_file;
    sqlite3_vfs_register(&vfs, 0);
  }
  return vfs.zName;
}

}  // namespace upsert::sqlite
