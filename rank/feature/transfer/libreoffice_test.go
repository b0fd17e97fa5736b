package transfer_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// An office is LibreOffice with a profile and a folder of its own.
type office struct {
	t   *testing.T
	dir string
}

func newOffice(t *testing.T, locale string) office {
	t.Helper()
	o := office{t, t.TempDir()}
	o.save("profile/user/registrymodifications.xcu", `<oor:items xmlns:oor="http://openoffice.org/2001/registry">`+
		`<item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooSetupSystemLocale" oor:op="fuse"><value>`+locale+`</value></prop></item></oor:items>`)
	return o
}

func (o office) save(name, contents string) {
	path := filepath.Join(o.dir, name)
	require.NoError(o.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(o.t, os.WriteFile(path, []byte(contents), 0o600))
}

func (o office) load(name string) string {
	contents, err := os.ReadFile(filepath.Join(o.dir, name))
	require.NoError(o.t, err)
	return string(contents)
}

// convert opens files, and saves each in the folder "saved". It takes all of them at once, because starting is slow.
func (o office) convert(format string, args ...string) {
	cmd := exec.CommandContext(o.t.Context(), "soffice", append([]string{"-env:UserInstallation=file://" + o.dir + "/profile", "--headless", "--convert-to", format, "--outdir", "saved"}, args...)...)
	cmd.Dir, cmd.Env = o.dir, append(os.Environ(), "LC_ALL=C.UTF-8")
	out, err := cmd.CombinedOutput()
	require.NoError(o.t, err, "LibreOffice is needed (see make programs): %s", out)
}

func TestFilesPassThroughLibreOffice(t *testing.T) {
	t.Parallel()
	for locale, c := range map[string]struct{ sales, race, separator, shown string }{
		"en-US": {
			sales:     "Rep,Amount,Date\nZoë,\"$1,200.50\",3/4/2026\nBen,-$30.00,2/14/2026\nCy,$980.00,3/5/2026\nTotal,=SUM(B2:B4),",
			race:      "Pos,Runner,Time\n1,Ada,0:19:55.25\n2,Ben,1:02:03\n,Cy,DNF",
			separator: "44", shown: "1234567.125",
		},
		"de-DE": {
			sales:     "Name,Umsatz,Date\nZoë,\"1.200,50 €\",04.03.2026\nBen,\"-30,00 €\",14.02.2026\nCy,\"980,00 €\",05.03.2026\nSumme,=B2+B3+B4,",
			race:      "Platz,Name,Zeit\n1,Ada,\"0:19:55,25\"\n2,Ben,1:02:03\n,Cy,DNF",
			separator: "59", shown: "1234567,125",
		},
	} {
		t.Run(locale, func(t *testing.T) {
			o, d := newOffice(t, locale), newFixture(t, memstore.New(), `{"decimals":3,"ties":"first"}`)
			whole := d.create("whole", `{}`)
			d.add("player,score,name,meta\n=1+1,1234567.125,Zoë,{\"a\":1}\n007,1.250,\"a;=2+2, \"\"b\"\"\",\n' x',-0.5,@SUM(1),\n김,12.5,1-2,")
			whole.add("player,score,name\n=1+1,1234567,Zoë\n+ben,-5,\"a;=2+2, \"\"b\"\"\"")
			var workbook strings.Builder
			require.NoError(t, d.transfer.Export(ctx, d.name, rank.Table{}, sheet.XLSX, &workbook))
			o.save("export.xlsx", workbook.String())
			o.save("whole.csv", whole.export(rank.Table{}))
			o.save("sales.csv", c.sales)
			o.save("race.csv", c.race)

			// Each cell is read as if it were typed in the locale, and formulas are worked out.
			o.convert("xlsx", "--infilter=CSV:44,34,76,1,,0,false,true,false,false,false,0,true", "sales.csv", "race.csv", "whole.csv")
			o.convert("csv:Text - txt - csv (StarCalc):"+c.separator+",34,76", "saved/sales.xlsx", "saved/race.xlsx", "export.xlsx")
			require.Contains(t, o.load("saved/export.csv"), c.shown, "the locale is in force, and the score is a number")

			d.clock.Advance(time.Minute)
			boards := 0
			importInto := func(settings, name string, options sheet.Options) fixture {
				boards++
				fresh := d.create(fmt.Sprint("b", boards), settings)
				_, err := fresh.try(o.load(name), transfer.Request{Options: options})
				require.NoError(t, err, name)
				return fresh
			}
			for _, format := range []string{"xlsx", "csv"} {
				sales := importInto(`{"decimals":2,"windows":[{"name":"month","every":"month"}]}`, "saved/sales."+format, mapped("name:#1", "score:#2", "at:Date"))
				require.Equal(t, "Zoë 1200.5, Cy 980", sales.standings(), format)
				require.EqualValues(t, "-30", sales.entries(rank.Table{Period: "2026-02"})[0].Score, format)
				require.Equal(t, "Ada 1195.25, Ben 3723, Cy DNF", importInto(`{"order":"asc","decimals":2}`, "saved/race."+format, sheet.Options{}).standings(), format)
			}
			require.Equal(t, d.export(rank.Table{}), importInto(`{"decimals":3,"ties":"first"}`, "saved/export.csv", sheet.Options{}).export(rank.Table{}))
			require.Equal(t, whole.top(), importInto(`{}`, "saved/whole.xlsx", sheet.Options{}).top())
		})
	}
}
