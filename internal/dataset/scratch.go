package dataset

import (
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// openFunc is the method by which one of SQLite's file systems opens a file.
type openFunc = func(tls *libc.TLS, vfs, name, file uintptr, flags int32, outFlags uintptr) int32

var fileSystems struct {
	memory               uintptr
	openDisk, openMemory openFunc
}

// keepScratchInMemory puts the temporary files of sorts in SQLite's heap, where its limit holds for
// them and no cell reaches a disk. temp_store = MEMORY would too, but it sorts everything in one
// run, which takes twice as long on a large table.
func (e *engine) keepScratchInMemory() {
	e.withText("memdb", func(name uintptr) int32 {
		fileSystems.memory = sqlite3.Xsqlite3_vfs_find(e.tls, name)
		return sqlite3.SQLITE_OK
	})
	disk, memory := fileSystem(sqlite3.Xsqlite3_vfs_find(e.tls, 0)), fileSystem(fileSystems.memory)
	fileSystems.openDisk = *(*openFunc)(unsafe.Pointer(&disk.FxOpen))
	fileSystems.openMemory = *(*openFunc)(unsafe.Pointer(&memory.FxOpen))
	disk.FxOpen, disk.FszOsFile = callback(openScratchOrDisk), max(disk.FszOsFile, memory.FszOsFile)
}

func openScratchOrDisk(tls *libc.TLS, vfs, name, file uintptr, flags int32, outFlags uintptr) int32 {
	if name == 0 { // only temporary files have none
		return fileSystems.openMemory(tls, fileSystems.memory, name, file, flags, outFlags)
	}
	return fileSystems.openDisk(tls, vfs, name, file, flags, outFlags)
}

func fileSystem(address uintptr) *sqlite3.Tsqlite3_vfs {
	return (*sqlite3.Tsqlite3_vfs)(unsafe.Pointer(&libc.GoBytes(address, int(unsafe.Sizeof(sqlite3.Tsqlite3_vfs{})))[0]))
}

// callback gives the address by which translated C calls a top-level function.
func callback[F any](f F) uintptr { return *(*uintptr)(unsafe.Pointer(&f)) }
