# Mines on every Nomad client that has the meta value adit = "mine", under the client's name:
#
#   nomad job run -var algo=scrypt -var 'pools=["pool.example:3333"]' -var user=WALLET adit.nomad.hcl

variable "algo" {
  type = string
}

variable "pools" {
  description = "URLs: the preferred pool, then its fallbacks."
  type        = list(string)
}

variable "user" {
  description = "The wallet or account, without a worker."
  type        = string
}

variable "pass" {
  type    = string
  default = "x"
}

variable "flags" {
  description = "Further arguments for adit."
  type        = list(string)
  default     = []
}

# The defaults from here on are what the Debian package installs.
variable "program" {
  type    = string
  default = "/usr/bin/adit"
}

variable "account" {
  description = "The system user that mines."
  type        = string
  default     = "adit"
}

variable "home" {
  description = "A folder of that user's, where tuning and ethash caches outlive the job."
  type        = string
  default     = "/var/lib/adit"
}

job "adit" {
  type = "system"

  constraint {
    attribute = "${meta.adit}"
    value     = "mine"
  }

  group "rig" {
    # A system job is never placed again, so it must never give up.
    restart {
      mode     = "delay"
      delay    = "10s"
      attempts = 10
      interval = "5m"
    }

    task "adit" {
      # The isolating drivers hide the GPUs and their libraries.
      driver = "raw_exec"
      user   = var.account
      # Time to submit the last shares.
      kill_timeout = "30s"

      config {
        command = var.program
        args    = concat(var.flags, [for pool in var.pools : "--url=${pool}"])
      }

      env {
        ADIT_ALGO   = var.algo
        ADIT_USER   = var.user
        ADIT_PASS   = var.pass
        ADIT_WORKER = "${node.unique.name}"
        HOME        = var.home
      }

      # raw_exec enforces neither; they only inform the scheduler.
      resources {
        cpu    = 500
        memory = 512
      }
    }
  }
}
