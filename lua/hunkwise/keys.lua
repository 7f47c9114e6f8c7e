-- Buffer-local keys. One that the buffer already maps is left alone, except on a side.
local M = {}

local MOTION = { "n", "x", "o" }
local PREFIX = "Hunkwise: "

---@param subcommand string
local function motion(subcommand)
  return ("<Cmd>lua require('hunkwise.commands').move('%s')<CR>"):format(subcommand)
end

local KEYS = {
  { MOTION, "]c", motion("next-hunk"), "next hunk" },
  { MOTION, "[c", motion("previous-hunk"), "previous hunk" },
  { MOTION, "]]", motion("next-file"), "next file" },
  { MOTION, "[[", motion("previous-file"), "previous file" },
  { { "n" }, "]u", "<Cmd>Hunkwise next-unviewed<CR>", "next unviewed file" },
  { { "n" }, "gd", "<Cmd>lua vim.lsp.buf.definition()<CR>", "go to the hunk or file" },
  { { "n" }, "<LocalLeader>v", "<Cmd>Hunkwise viewed<CR>", "mark the file as viewed" },
  { { "n" }, "<LocalLeader>n", "<Cmd>Hunkwise note<CR>", "note on the line" },
  { { "x" }, "<LocalLeader>n", ":Hunkwise note<CR>", "note on the lines" },
  { { "n" }, "<LocalLeader>s", "<Cmd>Hunkwise side-by-side<CR>", "side by side" },
  { { "n" }, "<LocalLeader>f", "<Cmd>Hunkwise files<CR>", "list the changed files" },
  { { "n" }, "<LocalLeader>e", "<Cmd>Hunkwise export ask<CR>", "export the review" },
}

---The leader is the user's own, so there a global mapping counts too, also a longer one.
---@param buf integer
---@param mode string
---@param left string
---@return boolean
local function is_taken(buf, mode, left)
  return vim.api.nvim_buf_call(buf, function()
    if vim.startswith(left, "<LocalLeader>") then
      return vim.fn.mapcheck(left, mode) ~= ""
    end
    return vim.fn.maparg(left, mode, false, true).buffer == 1
  end)
end

---@param buf integer
function M.attach(buf)
  local is_side = require("hunkwise.panes").side(buf) ~= nil
  for _, key in ipairs(KEYS) do
    local modes, left, right, description = unpack(key)
    for _, mode in ipairs(is_side and left == "gd" and {} or modes) do
      -- On a side, the review's motions go before those of the file's language.
      if (is_side and modes == MOTION) or not is_taken(buf, mode, left) then
        vim.keymap.set(mode, left, function()
          -- A diff that the user compares with another keeps diff mode's own ]c.
          return vim.wo.diff and not is_side and left:sub(2) == "c" and left or right
        end, { buffer = buf, expr = true, desc = PREFIX .. description })
      end
    end
  end
end

---@param buf integer
function M.detach(buf)
  for _, mode in ipairs(MOTION) do
    for _, map in ipairs(vim.api.nvim_buf_get_keymap(buf, mode)) do
      if vim.startswith(map.desc or "", PREFIX) then
        vim.keymap.del(mode, map.lhs, { buffer = buf })
      end
    end
  end
end

return M
