package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backline/backline/internal/testenv"
)

const booklet = "The tape has four tracks.\r\n\fTo arm the tape, hold shift.\r\n\fThe ﬁlter of the synth sweeps."

func TestTheRarestWordsDecide(t *testing.T) {
	assert.Equal(t, []Passage{{2, "To arm the tape, hold shift."}, {1, "The tape has four tracks."}}, Search(booklet, "ARMING tapes", 5))
	assert.Equal(t, 3, Search(booklet, "the filters", 1)[0].Page)
	assert.Empty(t, Search(booklet, "(.*)", 5))
}

func TestAPDFIsReadThroughPdftotext(t *testing.T) {
	testenv.Program(t, "pdftotext")
	const content = "BT /F1 12 Tf 20 100 Td (Lift removes a take) Tj ET"
	pdf := fmt.Sprintf(`%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length %d>> stream
%s
endstream endobj
trailer <</Root 1 0 R>>
`, len(content), content)
	path := filepath.Join(t.TempDir(), "-manual.PDF")
	require.NoError(t, os.WriteFile(path, []byte(pdf), 0o600))
	manual, err := Read(t.Context(), path)
	require.NoError(t, err)
	assert.Equal(t, []Passage{{1, "Lift removes a take"}}, Search(manual, "lift", 5))
}

func TestWithoutPdftotextTheErrorSaysWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := Read(t.Context(), filepath.Join(t.TempDir(), "manual.pdf"))
	require.ErrorContains(t, err, "poppler")
}
