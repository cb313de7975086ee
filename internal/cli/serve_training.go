package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/usher/internal/child"
	"example.com/usher/internal/service"
	"example.com/usher/internal/trainer"
)

const childTraining = "train-for-server"

// trainInChild is how a server trains. It holds the site's lock meanwhile.
func (a *app) trainInChild(ctx context.Context, siteName string) error {
	args := []string{childTraining, "--site=" + siteName, fmt.Sprint("--log-json=", a.logJSON)}
	return child.Run(ctx, args, []string{"USHER_DB=" + a.databaseName()}, a.messages)
}

// childTrainingCommand is the other end of trainInChild.
func (a *app) childTrainingCommand() *cobra.Command {
	publish := a.withService(func(ctx context.Context, s *service.Service, _ []string) error {
		found, err := s.Site(ctx, a.siteName)
		if err != nil {
			return err
		}
		return found.Trainer.Publish(ctx, trainer.Options{})
	})
	return a.logs(&cobra.Command{Use: childTraining, Hidden: true, Run: func(c *cobra.Command, _ []string) {
		child.Main(func() error { return publish(c, nil) })
	}})
}
