package tag

import (
	"bytes"
	"embed"
	"errors"
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/tdewolff/minify/v2"
	"github.com/tdewolff/minify/v2/css"
	"github.com/tdewolff/minify/v2/js"
)

//go:embed src
var sources embed.FS

// ownProperties are shortened, so none may be a name that the DOM, the API, the page's storage
// or the other file has.
const ownProperties = `^(filled|typed|overtyped|unprompted|settled|chosen|undone|adopted|given|cause|shape|turn|seen|done|note|path)$`

func script() (string, error)      { return bundle("src/main.js", api.FormatIIFE) }
func formsModule() (string, error) { return bundle("src/forms/main.js", api.FormatESModule) }

// bundle joins a module and those that it imports into one minified file.
func bundle(entry string, format api.Format) (string, error) {
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{entry},
		Bundle:      true, Format: format, Target: api.ES2022,
		MinifySyntax: true, MangleProps: ownProperties,
		Plugins: []api.Plugin{{Name: "embedded", Setup: readEmbedded}},
	})
	if len(result.Errors) > 0 {
		return "", errors.New(result.Errors[0].Text)
	}
	// This minifier's names compress better than esbuild's own.
	return shrink(js.Minify, result.OutputFiles[0].Contents)
}

func style() (string, error) {
	source, err := sources.ReadFile("src/usher.css")
	if err != nil {
		return "", err
	}
	return shrink(css.Minify, source)
}

func shrink(minifier minify.MinifierFunc, source []byte) (string, error) {
	var out strings.Builder
	err := minifier(minify.New(), &out, bytes.NewReader(source), nil)
	return out.String(), err
}

// readEmbedded has esbuild read sources instead of the disk, and take the style sheet as a text.
func readEmbedded(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: "."}, func(a api.OnResolveArgs) (api.OnResolveResult, error) {
		return api.OnResolveResult{Path: path.Join(path.Dir(a.Importer), a.Path), Namespace: "embedded"}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: `\.css$`}, func(api.OnLoadArgs) (api.OnLoadResult, error) {
		text, err := style()
		return api.OnLoadResult{Contents: &text, Loader: api.LoaderText}, err
	})
	build.OnLoad(api.OnLoadOptions{Filter: `\.js$`}, func(a api.OnLoadArgs) (api.OnLoadResult, error) {
		source, err := sources.ReadFile(a.Path)
		return api.OnLoadResult{Contents: new(string(source)), Loader: api.LoaderJS}, err
	})
}
