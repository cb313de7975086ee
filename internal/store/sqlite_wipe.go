package store

import (
	"encoding/binary"
	"sync"

	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"
)

// With secure_delete, SQLite overwrites a row that is deleted. But when it moves
// rows between the pages of a b-tree, it leaves copies in the unallocated middle
// of a page, where deleting the row later does not reach. So that space is cleared
// whenever a page is written to the database's file, which then never holds such
// a copy. https://sqlite.org/fileformat.html has the layout.

// wipingVFS registers the file system that does so, and returns its name.
var wipingVFS = sync.OnceValue(func() string {
	const name = "usher"
	vfs.Register(name, wiper{vfs.Find("os")})
	return name
})

type wiper struct{ vfs.VFS }

func (w wiper) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	file, opened, err := vfsutil.WrapOpenFilename(w.VFS, name, flags)
	if err != nil || flags&vfs.OPEN_MAIN_DB == 0 {
		return file, opened, err
	}
	return &wipedFile{osFile: file.(osFile)}, opened, nil
}

// An osFile has the optional methods of the system's files, which wrapping must not hide.
type osFile interface {
	vfs.FileSharedMemory
	vfs.FileLockState
	vfs.FileHasMoved
	vfs.FileSizeHint
	vfs.FilePersistWAL
	vfs.FilePowersafeOverwrite
}

type wipedFile struct {
	osFile
	copy []byte
}

// DeviceCharacteristics leaves out the one that would need more methods. Write-ahead logging has no use for it.
func (f *wipedFile) DeviceCharacteristics() vfs.DeviceCharacteristic {
	return f.osFile.DeviceCharacteristics() &^ vfs.IOCAP_BATCH_ATOMIC
}

func (f *wipedFile) WriteAt(page []byte, offset int64) (int, error) {
	if from, to := unallocated(page); offset > 0 && from < to && f.pagesTellTheirKind(len(page)) {
		f.copy = append(f.copy[:0], page...)
		clear(f.copy[from:to])
		page = f.copy
	}
	return f.osFile.WriteAt(page, offset)
}

// unallocated is the space between a b-tree page's cell pointers and its cells. Other pages have none.
func unallocated(page []byte) (from, to int) {
	const smallestPage = 512
	if len(page) < smallestPage {
		return 0, 0
	}
	switch page[0] {
	case 2, 5: // interior
		from = 12
	case 10, 13: // leaf
		from = 8
	default:
		return 0, 0
	}
	from += 2 * int(binary.BigEndian.Uint16(page[3:]))
	if to = int(binary.BigEndian.Uint16(page[5:])-1) + 1; to > len(page) { // 0 stands for 65,536
		return 0, 0
	}
	return from, to
}

// pagesTellTheirKind reports whether only b-tree pages can begin as one does.
// Overflow and freelist pages begin with a page's number, so with 0 or 1 below
// 2^25 pages; half of that leaves room for a header that lags behind the log.
// Files with auto_vacuum or reserved bytes, which Usher never makes, are left alone.
func (f *wipedFile) pagesTellTheirKind(pageSize int) bool {
	var header [100]byte
	if _, err := f.ReadAt(header[:], 0); err != nil {
		return false
	}
	size, reserved := int(binary.BigEndian.Uint16(header[16:])), header[20]
	pages, autoVacuum := binary.BigEndian.Uint32(header[28:]), binary.BigEndian.Uint32(header[52:])
	return size == pageSize && reserved == 0 && pages < 1<<24 && autoVacuum == 0
}
